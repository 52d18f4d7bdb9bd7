package io.bloomgate.bench.integrations;

import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.examples.spring.Member;
import io.bloomgate.examples.spring.Members;
import io.bloomgate.examples.spring.RunSignUp;
import io.bloomgate.spring.RepositoryGates;
import io.bloomgate.testing.Postgres;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/**
 * Compares a gated repository with the plain one. Each application has a server of its own, so the
 * plain one pays for neither the interception of its statements nor the feed. The mode "control"
 * compares two plain repositories, to show the error of the method.
 */
public final class SpringBenchmark {
  private static final String USAGE =
      "Usage: SpringBenchmark sole-writer|strict|lease|control [PATTERN OF CASES]";
  private static final String PLAIN = "bloomgate.enabled=false";
  private static final int ROWS = Integer.getInteger("rows", 1_000_000);

  /** A call on the keys of a random row, which returns whether its answer is right. */
  private record RepositoryCall(String name, int threads, BiPredicate<Members, Long> call) {}

  private static final AtomicLong NEW_MEMBERS = new AtomicLong();
  private static final List<RepositoryCall> CALLS =
      List.of(
          new RepositoryCall(
              "present findById", 1, (members, id) -> members.findById(id).isPresent()),
          new RepositoryCall(
              "absent findById", 1, (members, id) -> members.findById(-id).isEmpty()),
          new RepositoryCall(
              "absent findById", 64, (members, id) -> members.findById(-id).isEmpty()),
          new RepositoryCall(
              "absent existsByEmail",
              1,
              (members, id) -> !members.existsByEmail(id + "@example.com")),
          new RepositoryCall(
              "save",
              1,
              (members, id) ->
                  members.save(new Member(NEW_MEMBERS.incrementAndGet() + "@example.net"))
                      != null));

  @EnableAutoConfiguration
  @EntityScan(basePackageClasses = Member.class)
  @EnableJpaRepositories(basePackageClasses = Members.class)
  static class MembersOnly {}

  private SpringBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    if (!String.join(" ", arguments).matches("(sole-writer|strict|lease|control)( .+)?")) {
      System.err.println(USAGE);
      System.exit(2);
    }
    String mode = arguments[0];
    String[] settings =
        switch (mode) {
          case "control" -> new String[] {PLAIN};
          case "lease" -> new String[] {"bloomgate.mode=lease", "bloomgate.lease=250ms"};
          default -> new String[] {"bloomgate.mode=" + mode};
        };
    boolean feed = mode.equals("strict") || mode.equals("lease");
    try (Harness harness = Harness.standard();
        ConfigurableApplicationContext plain = start("replica", PLAIN);
        ConfigurableApplicationContext gated = start(feed ? "logical" : "replica", settings)) {
      if (!mode.equals("control")
          && !gated.getBean(RepositoryGates.class).awaitFilters(Duration.ofMinutes(1))) {
        throw new BenchException("the filters were not built within a minute");
      }
      TextTable table = new TextTable();
      for (RepositoryCall call : CALLS) {
        if (arguments.length == 1 || call.name.matches(arguments[1])) {
          // Many threads need long turns, or each would get only a few calls. Hibernate has much
          // code to compile, so the applications stay in this JVM and warm up for long.
          Schedule schedule =
              call.threads == 1
                  ? Schedule.timed(41, 100).withWarmUps(60)
                  : Schedule.timed(11, 500).withWarmUps(10);
          Timings timings =
              harness
                  .compare(call.name, schedule.withThreads(List.of(call.threads)))
                  .inThisJvm(true)
                  .add("plain", scratch -> work(plain.getBean(Members.class), call))
                  .add(mode, scratch -> work(gated.getBean(Members.class), call))
                  .run();
          table.row().label("case", call.name).count("threads", call.threads);
          table.pair(timings.of("plain"), timings.of(mode));
        }
      }
      harness.println(table);
    }
  }

  private static ConfigurableApplicationContext start(String walLevel, String... settings)
      throws Exception {
    PGSimpleDataSource database =
        Postgres.start("wal_level=" + walLevel, "shared_buffers=512MB").newDatabase();
    Postgres.execute(
        database,
        "CREATE TABLE member (id bigint GENERATED BY DEFAULT AS IDENTITY, email varchar(255))",
        "INSERT INTO member (email) SELECT n || '@example.org' FROM generate_series(1, %d) n"
            .formatted(ROWS),
        "ALTER TABLE member ADD PRIMARY KEY (id), ADD UNIQUE (email)",
        "VACUUM ANALYZE member",
        "CHECKPOINT");
    return RunSignUp.on(database, MembersOnly.class).properties(settings).run();
  }

  private static Work work(Members members, RepositoryCall call) {
    SplittableRandom random = new SplittableRandom(1);
    return new Work(
        operations -> {
          List<Long> ids = random.longs(operations, 1, ROWS + 1L).boxed().toList();
          return () -> ids.forEach(id -> Answers.require(call.call.test(members, id), call.name));
        });
  }
}
