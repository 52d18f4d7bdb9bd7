package io.bloomgate.spring.office;

import io.bloomgate.spring.Gated;
import jakarta.annotation.PostConstruct;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.MapsId;
import jakarta.persistence.OneToOne;
import jakarta.persistence.PrimaryKeyJoinColumn;
import jakarta.persistence.QueryHint;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.List;
import java.util.Optional;
import org.hibernate.annotations.DynamicInsert;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.SoftDelete;
import org.hibernate.jpa.HibernateHints;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.QueryHints;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** An application with the mappings that change Hibernate's SQL. Hibernate makes its tables. */
@EnableAutoConfiguration
@EnableJpaRepositories(considerNestedRepositories = true)
public class Office {
  @Autowired private Clerks clerks;

  @PostConstruct
  void hireTheFirstClerk() {
    if (!clerks.existsByLogin("first")) {
      clerks.save(new Clerk("first"));
    }
  }

  @Entity(name = "Clerk")
  @Table(name = "clerk")
  @DynamicInsert
  @DynamicUpdate
  @SecondaryTable(name = "clerk_card", pkJoinColumns = @PrimaryKeyJoinColumn(name = "holder"))
  public static class Clerk {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    public Long id;

    @Version public Integer version;

    @Column(unique = true)
    public String login;

    @Column(unique = true, table = "clerk_card")
    public String card;

    public List<String> skills;

    protected Clerk() {}

    public Clerk(String login) {
      this.login = login;
    }
  }

  @Gated
  public interface Clerks extends JpaRepository<Clerk, Long> {
    boolean existsByLogin(String login);

    boolean existsByCard(String card);

    Optional<Clerk> findByLogin(String login);

    @QueryHints(@QueryHint(name = HibernateHints.HINT_FLUSH_MODE, value = "COMMIT"))
    long countByLogin(String login);
  }

  @Entity(name = "Desk")
  public static class Desk {
    @Id public Long id;
    @MapsId @OneToOne public Clerk clerk;
  }

  @Gated
  public interface Desks extends JpaRepository<Desk, Long> {}

  @Entity(name = "Paper")
  @SoftDelete
  public static class Paper {
    @Id @GeneratedValue public Long id;
  }

  @Entity(name = "Memo")
  public static class Memo extends Paper {
    @Column(unique = true)
    public String code;
  }

  @Gated
  public interface Papers extends JpaRepository<Paper, Long> {}

  @Gated
  public interface Memos extends JpaRepository<Memo, Long> {
    boolean existsByCode(String code);
  }

  @Entity(name = "Device")
  @Inheritance(strategy = InheritanceType.JOINED)
  public static class Device {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    public Long id;

    @Column(unique = true)
    public String serial;
  }

  @Entity(name = "Printer")
  @PrimaryKeyJoinColumn(name = "device")
  public static class Printer extends Device {
    @Column(unique = true)
    public String queue;
  }

  @Gated
  public interface Printers extends JpaRepository<Printer, Long> {
    boolean existsBySerial(String serial);

    boolean existsByQueue(String queue);
  }
}
