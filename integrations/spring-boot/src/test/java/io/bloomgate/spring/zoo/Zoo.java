package io.bloomgate.spring.zoo;

import io.bloomgate.spring.Gated;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.LockModeType;
import jakarta.persistence.NamedQuery;
import jakarta.persistence.Table;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.UUID;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.SQLSelect;
import org.hibernate.type.SqlTypes;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** An application with unusual mappings and methods. Hibernate makes its tables. */
@EnableAutoConfiguration
@EnableJpaRepositories(considerNestedRepositories = true)
public class Zoo {
  public static class Reversed implements AttributeConverter<String, String> {
    @Override
    public String convertToDatabaseColumn(String text) {
      return text == null ? null : new StringBuilder(text).reverse().toString();
    }

    @Override
    public String convertToEntityAttribute(String text) {
      return convertToDatabaseColumn(text);
    }
  }

  @Entity(name = "Keeper")
  @Table(name = "\"Keeper's\"", schema = "public")
  @NamedQuery(name = "Keeper.getByBadge", query = "from Keeper where badge <> :badge")
  public static class Keeper {
    @Id public long id;

    @Column(unique = true, name = "\"Badge No\"")
    public String badge;

    @Column(unique = true)
    @Convert(converter = Reversed.class)
    public String secret;

    @Column(unique = true)
    @ColumnTransformer(read = "lower(shout)", write = "upper(?)")
    public String shout;

    @Column(unique = true)
    public BigDecimal wage;

    @Column(unique = true)
    @JdbcTypeCode(SqlTypes.VARCHAR)
    public UUID token;
  }

  public interface Fallback {
    boolean existsById(Long id);
  }

  public static class FallbackImpl implements Fallback {
    @Override
    public boolean existsById(Long id) {
      return true;
    }
  }

  @Gated
  public interface Keepers extends JpaRepository<Keeper, Long>, Fallback {
    @Override
    boolean existsById(Long id);

    @Override
    @Query("from Keeper where id + :id = 0")
    Optional<Keeper> findById(Long id);

    boolean existsByBadge(String badge);

    Keeper readByBadge(String badge);

    Optional<Keeper> getByBadge(String badge);

    @Query("from Keeper where badge = concat(:badge, '1')")
    Optional<Keeper> findByBadge(String badge);

    boolean existsByBadgeNot(String badge);

    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<Keeper> findLockedByBadge(String badge);

    @Transactional(propagation = Propagation.MANDATORY)
    long countByBadge(String badge);

    boolean existsBySecret(String secret);

    boolean existsByShout(String shout);

    boolean existsByWage(BigDecimal wage);

    boolean existsByToken(UUID token);
  }

  @Entity(name = "Animal")
  @Inheritance(strategy = InheritanceType.JOINED)
  public static class Animal {
    @Id public Long id;
  }

  @Entity(name = "Bird")
  public static class Bird extends Animal {
    @Column(unique = true)
    public String ring;
  }

  @Gated
  public interface Animals extends JpaRepository<Animal, Long> {}

  @Gated
  public interface Birds extends JpaRepository<Bird, Long> {
    boolean existsByRing(String ring);
  }

  @Embeddable
  public record Place(int aisle, int bay) {}

  @Entity(name = "Cage")
  public static class Cage {
    @EmbeddedId public Place place;

    @Column(unique = true)
    public String label;
  }

  @Gated
  public interface Cages extends JpaRepository<Cage, Place> {
    boolean existsByLabel(String label);
  }

  @Entity(name = "Vehicle")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  public static class Vehicle {
    @Id public Long id;
  }

  @Entity(name = "Truck")
  public static class Truck extends Vehicle {}

  @Gated
  public interface Trucks extends JpaRepository<Truck, Long> {}

  @Entity(name = "Sign")
  @SQLSelect(sql = "select cast(? as bigint) as id")
  public static class Sign {
    @Id public Long id;
  }
}
