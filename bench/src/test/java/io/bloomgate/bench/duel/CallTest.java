package io.bloomgate.bench.duel;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.ImmutableIntArray;
import io.bloomgate.bench.contender.Contender;
import io.bloomgate.bench.contender.Copy;
import io.bloomgate.bench.contender.Layout;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.data.RandomKeys;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each call's work in this JVM. The work checks its answers itself. */
class CallTest {
  @TempDir static Path parent;
  private static Workspace workspace;
  private static final List<Testbed> testbeds = new ArrayList<>();

  @BeforeAll
  static void load() throws Exception {
    workspace = Workspace.in(parent);
    Progress silent = new Progress(new PrintWriter(Writer.nullWriter()));
    for (KeySpace keys : List.of(new RandomKeys(16), KeyShape.SEQUENTIAL, KeyShape.URLS)) {
      testbeds.add(
          new Testbed(
              new Dataset(keys, 200, 20, 1), Layout.LEVELED, Settings.UNCACHED, workspace, silent));
    }
  }

  @AfterAll
  static void remove() throws IOException {
    workspace.close();
  }

  @ParameterizedTest
  @EnumSource
  void bothContendersAnswerRightWhenTheKeysWrapAround(Call call) throws Exception {
    Testbed testbed =
        testbeds.stream()
            .filter(t -> call.missingKeys(t.data()).isEmpty())
            .findFirst()
            .orElseThrow();

    assertThatCode(() -> run(call, testbed.opener(Contender.SAME_MEMORY)))
        .doesNotThrowAnyException();
    assertThatCode(() -> run(call, testbed.opener(Contender.BLOOMGATE))).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @EnumSource(names = {"GET_PRESENT", "CONTAINS_PRESENT", "GETALL_PRESENT", "SCAN_LONG", "COMPUTE"})
  void aLostEntryEndsTheRun(Call call) throws Exception {
    Copy whole = testbeds.get(0).opener(Contender.BLOOMGATE);
    Copy lossy =
        new Copy(whole.contender(), whole.directory(), whole.data(), ImmutableIntArray.of());

    assertThatThrownBy(() -> run(call, lossy)).hasMessageStartingWith("wrong answer");
  }

  static Stream<Scenario> workloads() {
    return Stream.of(new Deduplication(), new Churn(), new ReadsWhileWriting());
  }

  @ParameterizedTest
  @MethodSource("workloads")
  void bothContendersAnswerRightInEachWorkload(Scenario workload) throws Exception {
    for (Contender contender : List.of(Contender.SAME_MEMORY, Contender.BLOOMGATE)) {
      Copy copy = testbeds.get(0).opener(contender);

      assertThatCode(() -> run(workload, copy)).doesNotThrowAnyException();
    }
  }

  private static void run(Scenario scenario, Copy copy) throws Exception {
    Side side = new Side(copy, Settings.UNCACHED.withCacheBytes(1 << 20));
    try {
      Work work = scenario.work(side);
      for (int step = 0; step < 5; step++) {
        work.prepare(Math.min(150, work.maxStep())).run();
      }
    } finally {
      side.close();
    }
  }
}
