package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.background.DaemonThreads;
import io.bloomgate.testing.Postgres;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two application processes and a plain SQL client, through one failure after another. */
class ManyWritersTest extends Fixture {
  private final List<Jvm> applications = new ArrayList<>();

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
    Ledger ledger = new Ledger(file);
    FutureTask<Void> plainClient = new FutureTask<>(() -> ledger.write(0, source, null));
    DaemonThreads.daemon("plain client", plainClient).start();
    closing(() -> plainClient.cancel(true));
    for (String number : List.of("1", "2")) {
      applications.add(
          closing(
              new Jvm(
                  Application.class,
                  source.getPassword(),
                  relay.url(),
                  source.getUrl(),
                  file.toString(),
                  number)));
    }
    assertRight(ledger, "the start");

    relay.cut();
    assertRight(ledger, "a cut");

    relay.streamFrozen = true;
    Thread.sleep(400);
    relay.streamFrozen = false;
    assertRight(ledger, "a freeze");

    server.restart();
    assertRight(ledger, "a restart");

    server.crash();
    assertRight(ledger, "a crash");

    client = connect();
    // One for each process, though each has three gates.
    await(() -> count("pg_replication_slots") == 2 && count("pg_publication") == 2);
  }

  private void assertRight(Ledger ledger, String after) throws Exception {
    long[] before = ledger.counts();
    for (int i = 0; i < before.length; i++) {
      int writer = i;
      await(() -> ledger.counts()[writer] > before[writer] + 20);
    }
    for (Jvm application : applications) {
      assertThat(application.ask("")).as("after " + after).isEqualTo("0 wrong");
    }
  }
}
