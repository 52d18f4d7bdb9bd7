package io.bloomgate.spring.accounts;

import io.bloomgate.spring.Gated;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** An application with the finders that people write, beginning with those of JHipster's users. */
@EnableAutoConfiguration
@EnableCaching
@EnableJpaRepositories(considerNestedRepositories = true)
public class Accounts {
  public static final String SCHEMA =
      """
      CREATE EXTENSION citext;
      CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
      CREATE TYPE plan AS ENUM ('FREE');
      CREATE TABLE team (id bigint PRIMARY KEY, name text);
      CREATE TABLE jhi_user (id bigint PRIMARY KEY, login varchar(50) COLLATE "C" UNIQUE,
        email varchar(254) COLLATE "und-x-icu", activated boolean, activation_key text, reset_key text,
        created_date timestamptz, tenant_id bigint, plan plan, team_id bigint REFERENCES team,
        handle citext UNIQUE, phone text, profile jsonb, badge text UNIQUE, nick text COLLATE loose UNIQUE);
      CREATE UNIQUE INDEX ON jhi_user (lower(email));
      CREATE UNIQUE INDEX ON jhi_user (upper(phone));
      CREATE UNIQUE INDEX ON jhi_user (left(reset_key, 30));
      CREATE TABLE authority (name text PRIMARY KEY);
      CREATE TABLE user_authority (user_id bigint REFERENCES jhi_user, name text REFERENCES authority);
      CREATE TABLE seat (hall integer, code text UNIQUE, PRIMARY KEY (hall, code));
      CREATE TABLE visit (id bigint PRIMARY KEY);
      INSERT INTO team VALUES (1, 'first');
      INSERT INTO authority VALUES ('ADMIN');
      INSERT INTO seat VALUES (1, 'a');
      """;

  @Bean
  static CacheManager caches() {
    return new ConcurrentMapCacheManager();
  }

  public enum Plan {
    FREE,
    /** The database does not know it. */
    WITHDRAWN
  }

  @Embeddable
  public record Contact(String handle, String phone) {}

  @Embeddable
  public record Profile(String motto) {}

  @Entity(name = "Account")
  @Table(name = "jhi_user")
  public static class User {
    @Id public Long id;
    public String login;
    public String email;
    public boolean activated;
    public String activationKey;
    public String resetKey;
    public Instant createdDate;
    public Long tenantId;
    public String badge;
    public String nick;

    @Enumerated(EnumType.STRING)
    @JdbcTypeCode(SqlTypes.NAMED_ENUM)
    public Plan plan = Plan.FREE;

    @Embedded public Contact contact;

    @Embedded
    @JdbcTypeCode(SqlTypes.JSON)
    public Profile profile;

    @ManyToOne(fetch = FetchType.LAZY)
    public Team team;

    @ManyToMany
    @JoinTable(
        name = "user_authority",
        joinColumns = @JoinColumn(name = "user_id"),
        inverseJoinColumns = @JoinColumn(name = "name"))
    public Set<Authority> authorities = new HashSet<>();

    @Override
    public String toString() {
      return id + " " + login;
    }
  }

  @Entity(name = "Authority")
  public static class Authority {
    @Id public String name;
  }

  @Entity(name = "Team")
  public static class Team {
    @Id public Long id;
    public String name;
  }

  public record Login(String login) {}

  public record Unknown(String nothing) {}

  @Gated
  public interface UserRepository extends JpaRepository<User, Long> {
    Optional<User> findOneByActivationKey(String activationKey);

    List<User> findAllByActivatedIsFalseAndActivationKeyIsNotNullAndCreatedDateBefore(Instant time);

    Optional<User> findOneByResetKey(String resetKey);

    Optional<User> findOneByEmailIgnoreCase(String email);

    Optional<User> findOneByLogin(String login);

    @EntityGraph(attributePaths = "authorities")
    @Cacheable("usersByLogin")
    Optional<User> findOneWithAuthoritiesByLogin(String login);

    @EntityGraph(attributePaths = "authorities")
    @Cacheable("usersByEmail")
    Optional<User> findOneWithAuthoritiesByEmailIgnoreCase(String email);

    Page<User> findAllByIdNotNullAndActivatedIsTrue(Pageable pageable);
  }

  @Gated
  public interface Users extends JpaRepository<User, Long> {
    boolean existsByLoginIgnoreCase(String login);

    boolean existsByEmail(String email);

    long countByEmailAndTenantIdAllIgnoreCase(String email, long tenant);

    List<User> findByEmailInOrderById(Collection<String> emails);

    int countByEmailIgnoreCaseIn(Set<String> emails);

    boolean existsByLoginInAllIgnoreCase(String... logins);

    long countByIdIn(long[] ids);

    Optional<User> findByIdAndTenantId(Long id, Long tenant);

    Optional<User> findByTenantIdAndLogin(Long tenant, String login);

    boolean existsByEmailAndIdNot(String email, Long id);

    Optional<User> findOneByEmailAndActivatedIsTrue(String email);

    boolean existsByCreatedDateBetweenAndLogin(Instant from, Instant to, String login);

    boolean existsByLoginAndPlan(String login, Plan plan);

    boolean existsByLoginAndResetKeyNotIn(String login, List<String> keys);

    boolean existsByLoginAndTeamName(String login, String team);

    List<User> findByLoginIn(Sort sort, List<String> logins, Limit limit);

    User findFirstByLoginInOrderByTeamNameAscIdDesc(List<String> logins);

    <T> T findByLogin(String login, Class<T> type);

    Login readByLogin(String login);

    boolean existsByContactPhone(String phone);

    boolean existsByContactHandleIgnoreCase(String handle);

    // The rest is left alone.

    Page<User> findByLogin(String login, Pageable pageable);

    long countByLoginOrEmail(String login, String email);

    boolean existsByLoginAndTeam(String login, Team team);

    boolean existsByTeamName(String name);

    boolean existsByProfileMotto(String motto);

    boolean existsByLoginStartingWith(String start);

    boolean existsByBadge(String badge);

    boolean existsByNickIgnoreCase(String nick);

    Stream<User> streamByLogin(String login);

    void deleteByLogin(String login);

    @Query("from Account where lower(email) = lower(:email)")
    Optional<User> lookUp(String email);
  }

  @Embeddable
  public record Place(int hall, String code) {}

  @Entity(name = "Seat")
  public static class Seat {
    @EmbeddedId public Place place;
  }

  @Gated
  public interface Seats extends JpaRepository<Seat, Place> {
    boolean existsByPlaceCode(String code);

    boolean existsByPlaceHall(int hall);
  }

  @Entity(name = "Visit")
  public static class Visit {
    @Id public Long id;
  }

  @Gated
  public interface Visits extends JpaRepository<Visit, Long> {}
}
