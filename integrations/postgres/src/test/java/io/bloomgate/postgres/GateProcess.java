package io.bloomgate.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate;
import io.bloomgate.testing.Eventually;
import java.util.Scanner;

/** Another process, which keeps a strict gate on {@code users} and answers questions about it. */
final class GateProcess {
  private GateProcess() {}

  /** For each number n, waits until the gate filters, and prints how many of 1 to n it lacks. */
  public static void main(String[] arguments) throws Exception {
    PostgresFeed<Long> feed =
        PostgresFeed.builder(arguments[0], "admin", System.getenv("PGPASSWORD"))
            .alwaysFence()
            .int64("users", "id");
    try (Gate<Long> gate = Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).build()) {
      for (Scanner in = new Scanner(System.in, UTF_8); in.hasNextLong(); ) {
        long last = in.nextLong();
        FeedFixture.await(
            () ->
                gate.awaitFilters(Eventually.LIMIT) && FeedFixture.skips(gate, -System.nanoTime()));
        long missing = 0;
        for (long id = 1; id <= last; id++) {
          missing += gate.mightContain(id) ? 0 : 1;
        }
        System.out.println(missing + " missing");
      }
    }
  }
}
