package io.bloomgate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.GateStats;
import io.bloomgate.spring.accounts.Accounts;
import io.bloomgate.spring.accounts.Accounts.Team;
import io.bloomgate.spring.accounts.Accounts.User;
import io.bloomgate.spring.accounts.Accounts.Users;
import io.bloomgate.spring.accounts.SeededCalls;
import io.bloomgate.spring.small.Small;
import io.bloomgate.spring.support.App;
import io.bloomgate.testing.Postgres;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Derived queries with more to them than one equality. */
class FindersTest {
  private static final String SOLE = "bloomgate.mode=sole-writer";
  private static final List<String> EMPTY = List.of("null", "Optional.empty", "[]", "false", "0");
  private static final AtomicLong NAMES = new AtomicLong(1_000_000);

  private static List<String> plainAnswers;
  private static List<String> soleWritersAnswers;
  private static App app;
  private static Users users;

  @BeforeAll
  static void start() throws Exception {
    try (App plain = start("bloomgate.enabled=false")) {
      plainAnswers = new SeededCalls(plain).run(() -> {});
    }
    app = start(SOLE);
    users = app.bean(Users.class);
    soleWritersAnswers = answersOf(app);
  }

  @AfterAll
  static void stop() {
    if (app != null) {
      app.close();
    }
  }

  private static App start(String properties) throws Exception {
    PGSimpleDataSource database =
        Postgres.shared().newDatabase("TEMPLATE template0 LOCALE 'C.utf8'");
    Postgres.execute(database, Accounts.SCHEMA);
    String exclude = " bloomgate.exclude=jhi_user.badge,public.visit.id";
    return App.start(Accounts.class, database, (properties + exclude).split(" "));
  }

  private static List<String> answersOf(App gated) {
    SeededCalls calls = new SeededCalls(gated);
    List<String> answers = calls.run(() -> assertEachSkips(gated, calls));
    assertEachSkips(gated, calls);
    return answers;
  }

  private static void assertEachSkips(App gated, SeededCalls calls) {
    gated.awaitFilters();
    // A new name each time, as some results are cached.
    for (Function<String, Object> find : calls.finders.values()) {
      gated.awaitSkip(
          () -> assertThat(String.valueOf(find.apply("No" + NAMES.incrementAndGet()))).isIn(EMPTY));
    }
  }

  @Test
  void soleWriterAnswersAndFlushesAsWithoutGates() {
    assertThat(soleWritersAnswers).containsExactlyElementsOf(plainAnswers);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bloomgate.mode=strict bloomgate.feed.always-fence=true",
        "bloomgate.mode=lease bloomgate.lease=1s"
      })
  void feedAnswersAndFlushesAsWithoutGates(String mode) throws Exception {
    try (App fed = start(mode)) {
      assertThat(answersOf(fed)).containsExactlyElementsOf(plainAnswers);
    }
  }

  @Test
  void everyOtherQueryMethodIsListedWithItsReason() {
    Map<String, String> reasons =
        Map.ofEntries(
            Map.entry(
                "UserRepository.findOneByActivationKey", "activation_key has no unique index"),
            Map.entry("UserRepository.findOneByResetKey", "reset_key has no unique index"),
            Map.entry("UserRepository.findAllByIdNotNullAndActivatedIsTrue", "no equality"),
            Map.entry(
                "UserRepository.findAllByActivatedIsFalseAndActivationKeyIsNotNullAndCreatedDateBefore",
                "no equality"),
            Map.entry("Users.findByLogin(String, Pageable)", "takes a Pageable"),
            Map.entry("Users.countByLoginOrEmail", "has an Or"),
            Map.entry("Users.existsByLoginAndTeam", "compare its id"),
            Map.entry("Users.existsByTeamName", "team.name is an association"),
            Map.entry("Users.existsByProfileMotto", "profile.motto is not a column"),
            Map.entry("Users.existsByLoginStartingWith", "a pattern"),
            Map.entry("Users.existsByBadge", "jhi_user.badge is in bloomgate.exclude"),
            Map.entry("Users.existsByNickIgnoreCase", "nondeterministic"),
            Map.entry("Users.streamByLogin", "returns Stream"),
            Map.entry("Users.deleteByLogin", "it writes"),
            Map.entry("Users.lookUp", "a query of its own"),
            Map.entry("Seats.existsByPlaceHall", "hall has no unique index"),
            Map.entry("Seats.findById", "composite"),
            Map.entry("Seats.existsById", "composite"),
            Map.entry("Seats.findAllById", "composite"),
            Map.entry("Visits.findById", "visit.id is in bloomgate.exclude"),
            Map.entry("Visits.existsById", "visit.id is in bloomgate.exclude"),
            Map.entry("Visits.findAllById", "visit.id is in bloomgate.exclude"));
    Map<String, String> leftAlone = app.gates().leftAlone();
    assertThat(leftAlone).containsOnlyKeys(reasons.keySet());
    reasons.forEach((method, reason) -> assertThat(leftAlone.get(method)).contains(reason));
  }

  @Test
  void columnHasOneGateAndAnExcludedOneHasNone() {
    assertThat(app.gates().stats())
        .containsOnlyKeys(
            "jhi_user.id",
            "jhi_user.login",
            "jhi_user.email",
            "jhi_user.phone",
            "jhi_user.handle",
            "seat.code");
    long scans = app.awaitFilters().scans();
    app.jdbc().update("UPDATE jhi_user SET badge = md5(id::text)");
    assertThat(app.awaitFilters().scans()).isEqualTo(scans);
  }

  @Test
  void exclusionOfNoColumnStopsTheStart() throws Exception {
    PGSimpleDataSource database = App.newDatabase(Small.SCHEMA);
    assertThatThrownBy(() -> App.start(Small.class, database, SOLE, "bloomgate.exclude=item.di"))
        .hasMessageStartingWith("bloomgate.exclude names 'item.di', but");
  }

  @Test
  void lookupIsSkippedBesideLoadedEntities() {
    app.awaitFilters();
    TransactionTemplate transactions = app.transactions();
    for (boolean readOnly : List.of(false, true)) {
      transactions.setReadOnly(readOnly);
      transactions.executeWithoutResult(
          unused -> {
            app.bean(EntityManager.class).find(Team.class, 1L);
            app.awaitSkip(() -> users.existsByEmailAndIdNot("none", 1L));
            app.awaitSkip(() -> users.findByEmailInOrderById(List.of("none", "nobody")));
            if (readOnly) {
              app.awaitSkip(() -> users.existsByLoginAndTeamName("none", "first"));
            }
          });
    }
  }

  @Test
  void rowThatFailsAnotherConditionIsNoFalsePositive() {
    User user = users.findById(0L).orElseThrow();
    GateStats before = app.awaitFilters().gates().stats().get("jhi_user.email");
    assertThat(users.existsByEmailAndIdNot(user.email, 0L)).isFalse();
    assertThat(users.findByEmailInOrderById(List.of("none", user.email))).hasSize(1);
    assertThat(users.existsByEmailAndIdNot(user.email, 1L)).isTrue();
    GateStats after = app.gates().stats().get("jhi_user.email");
    assertThat(after.falsePositives()).isEqualTo(before.falsePositives());
    assertThat(after.skipped()).isEqualTo(before.skipped());
    assertThat(after.found()).isEqualTo(before.found() + 1);
  }

  @Test
  void newCollationChangesWhichKeysPassThrough() {
    String iota = "x\u0399";
    app.jdbc()
        .update("INSERT INTO jhi_user (id, login, activated) VALUES (-7, ?, true)", "x\u0345");
    app.awaitFilters().awaitSkip(() -> assertThat(users.existsByLoginIgnoreCase(iota)).isFalse());
    app.jdbc().execute("ALTER TABLE jhi_user ALTER login TYPE varchar(50) COLLATE \"default\"");
    app.awaitFilters().awaitSkip(() -> users.existsByLoginIgnoreCase("none"));
    assertThat(users.existsByLoginIgnoreCase(iota)).isTrue();
  }
}
