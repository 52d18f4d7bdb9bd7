package io.bloomgate.spring.accounts;

import io.bloomgate.spring.accounts.Accounts.Authority;
import io.bloomgate.spring.accounts.Accounts.Contact;
import io.bloomgate.spring.accounts.Accounts.Login;
import io.bloomgate.spring.accounts.Accounts.Plan;
import io.bloomgate.spring.accounts.Accounts.Seats;
import io.bloomgate.spring.accounts.Accounts.Team;
import io.bloomgate.spring.accounts.Accounts.Unknown;
import io.bloomgate.spring.accounts.Accounts.User;
import io.bloomgate.spring.accounts.Accounts.UserRepository;
import io.bloomgate.spring.accounts.Accounts.Users;
import io.bloomgate.spring.support.App;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.domain.JpaSort;

/** Makes the same calls of {@link Accounts} each time, and notes all that a caller could see. */
public final class SeededCalls {
  private static final int USERS = 24;
  private static final Sort BY_ID = Sort.by("id");
  private static final Instant LATER = Instant.EPOCH.plusSeconds(1);

  /** In each group, some collation gives two the same upper case. */
  private static final List<List<String>> SPELLINGS =
      List.of(
          List.of("ada", "ADA", "Ada"),
          List.of("straße", "STRASSE", "ſtrasse"),
          List.of("ŉ", "ʼN"),
          List.of("ᾳ", "ΑΙ", "α\u0345", "αι"),
          List.of("\u2C5F", "\u2C2F"),
          List.of("ıi", "II", "İi"));

  private static final String FLUSHED =
      "SELECT concat((SELECT string_agg(login, ',' ORDER BY id) FROM jhi_user), (SELECT name FROM team),"
          + " (SELECT count(*) FROM authority))";

  /** Each gated finder, as a function of a name that ends with its user's id. */
  public final Map<String, Function<String, Object>> finders = new LinkedHashMap<>();

  private final List<String> seen = new ArrayList<>();
  private final Random random = new Random(7);
  private final App app;
  private final Users users;
  private final EntityManager entities;

  public SeededCalls(App app) {
    this.app = app;
    this.users = app.bean(Users.class);
    this.entities = app.bean(EntityManager.class);
    UserRepository jhipster = app.bean(UserRepository.class);
    finders.put("login", jhipster::findOneByLogin);
    finders.put("email, case aside", jhipster::findOneByEmailIgnoreCase);
    finders.put("graph", jhipster::findOneWithAuthoritiesByLogin);
    finders.put("graph, case aside", jhipster::findOneWithAuthoritiesByEmailIgnoreCase);
    finders.put("login, case aside", users::existsByLoginIgnoreCase);
    finders.put("unique lower case", users::existsByEmail);
    finders.put("all case aside", name -> users.countByEmailAndTenantIdAllIgnoreCase(name, 1));
    finders.put("in", name -> users.findByEmailInOrderById(among(name)));
    finders.put(
        "in, case aside", name -> users.countByEmailIgnoreCaseIn(new HashSet<>(among(name))));
    finders.put("varargs", name -> users.existsByLoginInAllIgnoreCase("none", name));
    finders.put("array", name -> users.countByIdIn(new long[] {-1, idOf(name)}));
    finders.put("id and tenant", name -> users.findByIdAndTenantId(idOf(name), 1L));
    finders.put("tenant and login", name -> users.findByTenantIdAndLogin(1L, name));
    finders.put("id not", name -> users.existsByEmailAndIdNot(name, 2L));
    finders.put("is true", users::findOneByEmailAndActivatedIsTrue);
    finders.put(
        "range", name -> users.existsByCreatedDateBetweenAndLogin(Instant.EPOCH, LATER, name));
    finders.put("constant", name -> users.existsByLoginAndPlan(name, Plan.FREE));
    finders.put("not in", name -> users.existsByLoginAndResetKeyNotIn(name, List.of("k")));
    finders.put("join", name -> users.existsByLoginAndTeamName(name, "first"));
    finders.put("sort", name -> users.findByLoginIn(BY_ID, among(name), Limit.of(1)));
    finders.put(
        "joining sort",
        name -> users.findByLoginIn(Sort.by("team.name", "id"), among(name), Limit.unlimited()));
    finders.put("first", name -> users.findFirstByLoginInOrderByTeamNameAscIdDesc(among(name)));
    finders.put("dynamic projection", name -> users.findByLogin(name, Login.class));
    finders.put("projection", users::readByLogin);
    finders.put("embedded", users::existsByContactPhone);
    finders.put("embedded citext", users::existsByContactHandleIgnoreCase);
    finders.put("embedded id", app.bean(Seats.class)::existsByPlaceCode);
  }

  private static List<String> among(String name) {
    return List.of("none", name, name.toLowerCase(Locale.ROOT));
  }

  private static long idOf(String name) {
    return Long.parseLong(name.replaceAll("\\D", ""));
  }

  /** Makes the calls, and runs {@code awaitFiltering} where passing through would hide a fault. */
  public List<String> run(Runnable awaitFiltering) {
    for (int id = 0; id < USERS; id++) {
      users.save(newUser(id));
    }
    awaitFiltering.run();
    finders.forEach((finder, find) -> see(finder, () -> find.apply("unknown999")));
    see("seat", () -> app.bean(Seats.class).existsByPlaceCode("a"));
    oddArguments();
    finders.forEach(
        (finder, find) -> {
          for (int i = 0; i < 30; i++) {
            String name = nameOf(random.nextInt(USERS + 6));
            see(finder + " " + name, () -> find.apply(name));
          }
        });
    finders.forEach(
        (finder, find) -> {
          for (int change = 0; change < 5; change++) {
            findAfterChange(finder, find, change);
          }
        });
    return seen;
  }

  private String nameOf(long id) {
    List<String> spellings = SPELLINGS.get((int) (id % SPELLINGS.size()));
    return spellings.get(random.nextInt(spellings.size())) + id;
  }

  private User newUser(long id) {
    User user = new User();
    user.id = id;
    rename(user, nameOf(id));
    user.activated = random.nextInt(4) > 0;
    user.tenantId = random.nextInt(4) > 0 ? 1L : 2L;
    user.resetKey = "r" + id;
    user.createdDate = Instant.EPOCH;
    user.team = entities.getReference(Team.class, 1L);
    return user;
  }

  private static void rename(User user, String name) {
    user.login = name;
    user.email = name;
    user.contact = new Contact(name, name);
  }

  /** The finder must see an entity that is not flushed yet, and flush no more and no less. */
  private void findAfterChange(String finder, Function<String, Object> find, int change) {
    long id = 1_000L + seen.size();
    String name = "new" + id;
    app.transactions()
        .executeWithoutResult(
            transaction -> {
              User user = entities.find(User.class, 0L);
              switch (change) {
                case 0 -> {
                  user = newUser(id);
                  rename(user, name);
                  entities.persist(user);
                }
                case 1 -> rename(user, name);
                case 2 -> user.login = "other";
                case 3 -> Hibernate.unproxy(user.team, Team.class).name = name;
                default -> {
                  Authority authority = new Authority();
                  authority.name = name;
                  entities.persist(authority);
                }
              }
              see(finder + " after change " + change, () -> find.apply(name));
              see(finder + " flushed", () -> app.jdbc().queryForObject(FLUSHED, String.class));
              transaction.setRollbackOnly();
            });
  }

  /** Each has an absent key, and comes twice, as the first call of a form is never skipped. */
  private void oddArguments() {
    List<String> none = List.of("none");
    List<Supplier<Object>> calls =
        List.of(
            () -> users.existsByLoginIgnoreCase(null),
            () -> users.existsByLoginIgnoreCase("a\0"),
            () -> users.existsByContactPhone(null),
            () -> users.findByEmailInOrderById(null),
            () -> users.findByEmailInOrderById(List.of()),
            () -> users.findByEmailInOrderById(Arrays.asList("none", null)),
            () -> users.existsByLoginInAllIgnoreCase(),
            () -> users.existsByLoginInAllIgnoreCase(null, "ADA0"),
            () -> users.countByIdIn(new long[0]),
            () -> users.findByIdAndTenantId(-1L, null),
            () -> users.findByIdAndTenantId(null, 1L),
            () -> users.existsByLoginAndPlan("none", Plan.WITHDRAWN),
            () -> users.existsByLoginAndTeamName("none", "\0"),
            () -> users.existsByLoginAndResetKeyNotIn("none", List.of("\0")),
            () -> users.existsByLoginAndResetKeyNotIn("none", null),
            () -> users.existsByCreatedDateBetweenAndLogin(null, LATER, "none"),
            () -> users.existsByCreatedDateBetweenAndLogin(Instant.EPOCH, Instant.MAX, "none"),
            () -> users.findByLoginIn(Sort.by("nothing"), none, Limit.of(1)),
            () -> users.findByLoginIn(JpaSort.unsafe("id +"), none, Limit.of(1)),
            () -> users.findByLoginIn(null, none, Limit.of(1)),
            () -> users.findByLoginIn(BY_ID, none, Limit.of(-1)),
            () -> users.findByLoginIn(BY_ID, none, null),
            () -> users.findByLoginIn(BY_ID, none, Limit.of(1)).getClass(),
            () -> users.findByLogin("none", Unknown.class),
            () -> users.findByLogin("none", (Class<?>) null),
            () -> users.countByLoginOrEmail("none", users.findById(0L).orElseThrow().email));
    for (int i = 0; i < 2 * calls.size(); i++) {
      see("odd call " + i / 2, calls.get(i / 2));
    }
  }

  private void see(String what, Supplier<Object> call) {
    try {
      seen.add(what + ": " + call.get());
    } catch (RuntimeException e) {
      seen.add(what + ": " + e.getClass());
    }
  }
}
