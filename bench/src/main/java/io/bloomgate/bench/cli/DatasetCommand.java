package io.bloomgate.bench.cli;

import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.TreeLayout;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.harness.CountConverter;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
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

  @Option(names = "--keys", split = ",", paramLabel = "N", description = "Stored keys, as in 500k.")
  List<Integer> keyCounts;

  @Option(
      names = "--shape",
      split = ",",
      paramLabel = "SHAPE",
      description = "Kinds of key: ${COMPLETION-CANDIDATES}.")
  List<KeyShape> shapes = List.of(KeyShape.UNIFORM);

  @Option(
      names = "--value-bytes",
      paramLabel = "N",
      converter = CountOrZero.class,
      description = "Size of a value.")
  int valueBytes;

  @Option(names = "--segment-keys", paramLabel = "N", description = "The most keys in a segment.")
  @Nullable Integer segmentKeys;

  @Option(names = "--seed", paramLabel = "N", description = "Seed of keys, values and lookups.")
  long seed = 1;

  @Option(names = "--dir", paramLabel = "DIR", description = "Where to make a temporary directory.")
  Path parent = Path.of(System.getProperty("java.io.tmpdir"));

  /** A value may be empty, whereas every other count is positive. */
  static final class CountOrZero implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return text.equals("0") ? 0 : new CountConverter().convert(text);
    }
  }

  /** A command that starts from a loaded tree. */
  abstract static class OnTree extends DatasetCommand {
    @Option(
        names = "--tree",
        paramLabel = "TREE",
        description = "How the keys are spread over RocksDB's levels: ${COMPLETION-CANDIDATES}.")
    TreeLayout layout = TreeLayout.LEVELED;

    OnTree() {
      super(100, 10_000_000);
    }

    final LoadedData load(Harness harness, Dataset data) throws Exception {
      LoadedData loaded = new LoadedData(data, layout, options(), harness);
      harness.println("Tree: " + loaded.shape());
      return loaded;
    }
  }

  DatasetCommand(int valueBytes, int keys) {
    this.valueBytes = valueBytes;
    this.keyCounts = List.of(keys);
  }

  /** Refuses bad options with {@link #require}, before any work is done. */
  void validate() throws IOException {}

  int minValueBytes() {
    return Dataset.MIN_VALUE_BYTES;
  }

  /** Returns the kinds of key to measure. */
  List<? extends KeySpace> keySpaces() {
    return shapes;
  }

  abstract void measure(Harness harness, Dataset data) throws Exception;

  @Override
  public final Integer call() throws Exception {
    for (OptionSpec option : spec.options()) {
      // picocli splits a lone comma into no values at all.
      boolean empty = option.<Object>getValue() instanceof List<?> values && values.isEmpty();
      require(!empty, option.longestName() + " needs a value");
    }
    require(keyCounts.stream().allMatch(n -> n >= MIN_KEYS), "--keys must be at least " + MIN_KEYS);
    require(
        valueBytes >= minValueBytes() && valueBytes <= MAX_VALUE_BYTES,
        "--value-bytes must be from " + minValueBytes() + " to " + MAX_VALUE_BYTES);
    validate();
    spec.commandLine().getOut().println("Machine: " + Machine.summary());
    measureAll();
    return ExitCode.OK;
  }

  void measureAll() throws Exception {
    for (KeySpace shape : keySpaces()) {
      for (int keys : keyCounts) {
        measureInWorkspace(new Dataset(shape, keys, valueBytes, seed));
      }
    }
  }

  final void measureInWorkspace(Dataset data) throws Exception {
    try (Harness harness = harness(spec, parent)) {
      harness.println("Data: " + data);
      measure(harness, data);
    }
  }

  static Harness harness(CommandSpec spec, Path parent) throws IOException {
    CommandLine line = spec.commandLine();
    return new Harness(Workspace.in(parent), new Progress(line.getErr()), line.getOut());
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

  final EngineOptions options() {
    return new EngineOptions(0, false, null, segmentKeys, null, 0, 0, false);
  }
}
