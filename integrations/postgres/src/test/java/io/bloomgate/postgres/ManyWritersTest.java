package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.testing.ChildJvm;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Postgres;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two application processes and a plain SQL client, through one failure after another. */
class ManyWritersTest extends FeedFixture {
  private final List<ChildJvm> applications = new ArrayList<>();

  @Override
  Postgres server() throws Exception {
    Postgres own = Postgres.start();
    closing(own::remove);
    return own;
  }

  @Test
  void noAnswerBreaksTheGuaranteeThroughCutsFreezesAndRestarts(@TempDir Path directory)
      throws Exception {
    Relay relay = closing(new Relay(source));
    Path file = directory.resolve("ledger");
    CommitCounts commits = new CommitCounts(file);
    FutureTask<Void> plainClient = new FutureTask<>(() -> commits.write(0, source, null));
    DaemonThreads.daemon("plain client", plainClient).start();
    closing(() -> plainClient.cancel(true));
    for (String number : List.of("1", "2")) {
      applications.add(
          startProcess(WritingProcess.class, relay.url(), source.getUrl(), file, number));
    }
    assertRight(commits, "the start");

    relay.cut();
    assertRight(commits, "a cut");

    relay.streamFrozen = true;
    // The freeze lasts until the leases have run out several times over, with writes going on.
    long frozenAt = commits.counts()[0];
    Eventually.await("writes during the freeze")
        .pollDelay(WritingProcess.LEASE.multipliedBy(4))
        .until(() -> commits.counts()[0] > frozenAt);
    relay.streamFrozen = false;
    assertRight(commits, "a freeze");

    server.restart();
    assertRight(commits, "a restart");

    server.crash();
    assertRight(commits, "a crash");

    client = connect();
    // One for each process, though each has three gates.
    await(() -> count("pg_replication_slots") == 2 && count("pg_publication") == 2);
  }

  private void assertRight(CommitCounts commits, String after) throws Exception {
    long[] before = commits.counts();
    for (int i = 0; i < before.length; i++) {
      int writer = i;
      await(() -> commits.counts()[writer] > before[writer] + 20);
    }
    for (ChildJvm application : applications) {
      assertThat(ask(application, "")).as("after " + after).isEqualTo("0 wrong");
    }
  }
}
