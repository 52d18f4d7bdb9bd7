package io.bloomgate.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HarnessTest {
  private final StringWriter out = new StringWriter();
  private Harness harness;

  @BeforeEach
  void open(@TempDir Path parent) throws IOException {
    harness =
        new Harness(Workspace.in(parent), new Progress(new PrintWriter(out)), new PrintWriter(out));
  }

  @AfterEach
  void close() throws IOException {
    harness.close();
  }

  @Test
  void contendersAlternateAndWarmUpsAreDropped() throws Exception {
    AtomicInteger turn = new AtomicInteger();
    Contender counting = scratch -> new Work(count -> () -> {}).afterTurn(turn::incrementAndGet);

    Timings timings =
        harness
            .compare("turns", Schedule.whole(3, 1).withWarmUps(1))
            .inThisJvm(true)
            .add("a", counting)
            .add("b", counting)
            .run();

    assertThat(timings.of("a").details(Integer.class)).containsExactly(4, 5, 8);
    assertThat(timings.of("b").details(Integer.class)).containsExactly(3, 6, 7);
  }

  @Test
  void equalOperationsHoldWhateverTheSpeeds() throws Exception {
    Timings timings =
        harness
            .compare("equal", Schedule.timed(2, 2))
            .inThisJvm(true)
            .equalOperations(true)
            .add("slow", counter(1_000))
            .add("fast", counter(1))
            .run();

    assertThat(timings.of("fast").details(Long.class))
        .isEqualTo(timings.of("slow").details(Long.class))
        .doesNotContain(0L);
  }

  @Test
  void waitForUpkeepCountsInFullOnlyIfThereWasWork() throws Exception {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Work.Step sleep = () -> Thread.sleep(100);
    Work.Step work =
        () -> {
          long until = threads.getCurrentThreadCpuTime() + 10_000_000;
          while (threads.getCurrentThreadCpuTime() < until) {
            Thread.onSpinWait();
          }
          sleep.run();
        };
    Timings timings =
        harness
            .compare("waits", Schedule.whole(3, 1))
            .inThisJvm(true)
            .add("idle", scratch -> new Work(count -> () -> {}).awaitUpkeep(sleep))
            .add("working", scratch -> new Work(count -> () -> {}).awaitUpkeep(work))
            .run();

    assertThat(timings.of("idle").turns()).anyMatch(turn -> turn.upkeepNanos() < 100e6);
    assertThat(timings.of("working").turns()).allMatch(turn -> turn.upkeepNanos() > 100e6);
  }

  private static Contender counter(int spinsEach) {
    return scratch -> {
      AtomicLong done = new AtomicLong();
      return new Work(
              count ->
                  () -> {
                    LongStream.range(0, (long) count * spinsEach).forEach(i -> Thread.onSpinWait());
                    done.addAndGet(count);
                  })
          .afterTurn(done::get);
    };
  }

  @Test
  void eachContenderHasAJvmOfItsOwn() throws Exception {
    Contender naming =
        scratch -> new Work(count -> () -> {}).afterTurn(() -> ProcessHandle.current().pid());

    Timings timings =
        harness.compare("jvms", Schedule.whole(1, 1)).add("a", naming).add("b", naming).run();

    assertThat(timings.all())
        .flatMap(timing -> timing.details(Long.class))
        .hasSize(2)
        .doesNotHaveDuplicates()
        .doesNotContain(ProcessHandle.current().pid());
  }

  @Test
  void aWrongAnswerInAnotherJvmEndsTheCase() {
    Contender wrong =
        scratch ->
            new Work(
                count ->
                    () -> {
                      throw new BenchException("wrong answer");
                    });

    assertThatThrownBy(harness.compare("wrong", Schedule.whole(1, 1)).add("a", wrong)::run)
        .hasMessage("wrong answer");
  }

  @Test
  void oneSlowRoundMovesNeitherMedianNorSpread() {
    PerRound nanos = timing(9, 10, 5_000, 11, 8).nanos();

    assertThat(nanos.median()).isEqualTo(10);
    assertThat(nanos.spread()).isEqualTo(0.2);
  }

  @Test
  void aRatioIsTheMedianOfTheRoundsRatios() {
    // The ratio of the medians would be 2.
    assertThat(timing(10, 20, 30).speedOver(timing(30, 40, 90)).median()).isEqualTo(3);
  }

  private static Timing timing(double... nanos) {
    return new Timing(
        "", 1, Arrays.stream(nanos).mapToObj(each -> new Turn(each, 0, 0, 0, false, "")).toList());
  }
}
