package io.bloomgate.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.internal.background.DaemonThreads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * An instance in {@link ManyWritersTest}. It writes, and looks up what all writers have committed:
 * at once through strict gates, and as soon as the lease allows through a leased one.
 */
final class WritingProcess {
  static final Duration LEASE = Duration.ofMillis(100);

  private static final AtomicLong checked = new AtomicLong();
  private static final AtomicLong wrong = new AtomicLong();

  private WritingProcess() {}

  /**
   * Takes the feed's URL, the writer's URL, the file of commit counts and its own number in that.
   */
  public static void main(String[] arguments) throws Exception {
    String password = System.getenv("PGPASSWORD");
    CommitCounts commits = new CommitCounts(Path.of(arguments[2]));
    Gate<Long> fenced = gate(PostgresFeed.builder(arguments[0], "admin", password).alwaysFence());
    Gate<Long> strict = gate(PostgresFeed.builder(arguments[0], "admin", password));
    Gate<Long> leased = gate(PostgresFeed.builder(arguments[0], "admin", password).lease(LEASE));
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(arguments[1]);
    source.setUser("admin");
    source.setPassword(password);

    start(() -> commits.write(Integer.parseInt(arguments[3]), source, leased));
    start(() -> read(commits, fenced, Duration.ZERO));
    start(() -> read(commits, fenced, Duration.ZERO));
    start(() -> read(commits, strict, Duration.ZERO));
    start(() -> read(commits, leased, LEASE));
    for (Scanner in = new Scanner(System.in, UTF_8); in.hasNextLine(); in.nextLine()) {
      // Answers once both kinds of gate have been filtering under the checks for a while.
      long fencedBefore = fenced.stats().skipped();
      long leasedBefore = leased.stats().skipped();
      long checkedBefore = checked.get();
      FeedFixture.await(
          () ->
              fenced.stats().skipped() > fencedBefore + 200
                  && leased.stats().skipped() > leasedBefore + 5
                  && checked.get() > checkedBefore + 600);
      System.out.println(wrong + " wrong");
    }
  }

  private static Gate<Long> gate(PostgresFeed.Builder feeds) {
    PostgresFeed<Long> feed = feeds.int64("users", "id");
    return Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).autoCommit().build();
  }

  private static void start(Callable<?> work) {
    Runnable task =
        () -> {
          try {
            work.call();
          } catch (Exception e) {
            wrong.incrementAndGet();
            throw new AssertionError(e);
          }
        };
    DaemonThreads.daemon("application", task).start();
  }

  private static Void read(CommitCounts commits, Gate<Long> gate, Duration staleness)
      throws Exception {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    while (true) {
      Thread.sleep(1);
      long[] counts = commits.counts();
      Thread.sleep(staleness.toMillis());
      for (int writer = 0; writer < counts.length; writer++) {
        if (counts[writer] > 0) {
          check(gate, CommitCounts.key(writer, counts[writer]));
          check(gate, CommitCounts.key(writer, 1 + random.nextLong(counts[writer])));
        }
      }
      gate.contains(-1 - random.nextLong(1L << 40), absent -> false);
    }
  }

  private static void check(Gate<Long> gate, long committed) {
    checked.incrementAndGet();
    if (FeedFixture.skips(gate, committed)) {
      wrong.incrementAndGet();
    }
  }
}
