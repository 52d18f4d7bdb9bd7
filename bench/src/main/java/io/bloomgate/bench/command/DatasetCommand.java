package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.harness.Count;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command that measures generated data: once for each shape and size, in a fresh workspace. */
abstract class DatasetCommand implements Callable<Integer> {
  private static final int MIN_KEYS = Dataset.MIN_MEASURED_KEYS;
  private static final int MAX_VALUE_BYTES = 1 << 20;

  @Spec
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  CommandSpec spec;

  @Option(
      names = "--keys",
      split = ",",
      paramLabel = "N",
      converter = Count.class,
      description = "Stored keys, such as 500k or 10M.")
  List<Integer> keyCounts;

  @Option(
      names = "--shape",
      split = ",",
      paramLabel = "SHAPE",
      description = "Kinds of key: ${COMPLETION-CANDIDATES}.")
  List<KeyShape> shapes = List.of(KeyShape.UNIFORM);

  @Option(names = "--value-bytes", paramLabel = "N", description = "Size of a value.")
  int valueBytes;

  @Option(
      names = "--segment-keys",
      paramLabel = "N",
      converter = Count.class,
      description = "The most keys in a segment, if not the store's default.")
  @Nullable Integer segmentKeys;

  @Option(names = "--seed", paramLabel = "N", description = "Seed of keys, values and lookups.")
  long seed = 1;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where to make a temporary directory. What is in DIR is left alone.")
  Path parent = Path.of(System.getProperty("java.io.tmpdir"));

  DatasetCommand(int valueBytes, Integer... keyCounts) {
    this.valueBytes = valueBytes;
    this.keyCounts = List.of(keyCounts);
  }

  /** Refuses bad options with {@link #require}, before any work is done. */
  void validate() throws IOException {}

  /** Returns the kinds of key to measure. */
  List<? extends KeySpace> keySpaces() {
    return shapes;
  }

  abstract void measure(Dataset data, Workspace workspace) throws Exception;

  /** Called when every size of one shape has been measured. */
  void finishShape() {}

  @Override
  public final Integer call() throws Exception {
    for (OptionSpec option : spec.options()) {
      // picocli splits a lone comma into no values at all.
      boolean empty = option.<Object>getValue() instanceof List<?> values && values.isEmpty();
      require(!empty, option.longestName() + " needs a value");
    }
    require(keyCounts.stream().allMatch(n -> n >= MIN_KEYS), "--keys must be at least " + MIN_KEYS);
    require(
        valueBytes >= Dataset.MIN_VALUE_BYTES && valueBytes <= MAX_VALUE_BYTES,
        "--value-bytes must be from " + Dataset.MIN_VALUE_BYTES + " to " + MAX_VALUE_BYTES);
    validate();
    measureAll();
    return ExitCode.OK;
  }

  void measureAll() throws Exception {
    printMachine();
    for (KeySpace shape : keySpaces()) {
      for (int keys : keyCounts) {
        try (Workspace workspace = Workspace.in(parent)) {
          Dataset data = new Dataset(shape, keys, valueBytes, seed);
          println("Data: " + data);
          measure(data, workspace);
        }
      }
      finishShape();
    }
  }

  final void printMachine() {
    println("Machine: " + Machine.summary());
  }

  /** Refuses {@code others} if {@code option} was given. */
  final void exclude(String option, String... others) {
    for (String other : others) {
      require(!given(option) || !given(other), option + " cannot be combined with " + other);
    }
  }

  final boolean given(String option) {
    return spec.commandLine().getParseResult().hasMatchedOption(option);
  }

  final void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  final Settings settings() {
    return Settings.UNCACHED.withSegmentKeys(segmentKeys);
  }

  final Progress progress() {
    return new Progress(spec.commandLine().getErr());
  }

  final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  final void println(String line) {
    out().println(line);
    out().flush();
  }

  static String bitsPerKey(long bytes, long keys) {
    return Units.number(8.0 * (double) bytes / (double) keys);
  }
}
