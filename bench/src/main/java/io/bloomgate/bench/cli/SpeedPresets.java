package io.bloomgate.bench.cli;

import com.google.common.collect.Iterables;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.LoadedData;
import io.bloomgate.bench.contender.TreeLayout;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyFile;
import io.bloomgate.bench.data.KeyOrder;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.data.ListedKeys;
import io.bloomgate.bench.data.RandomKeys;
import io.bloomgate.bench.data.YcsbKeys;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.PerRound;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.TextTable;
import io.bloomgate.bench.harness.Timing;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.scenario.DaoComparison;
import io.bloomgate.bench.scenario.DaoComparison.Guard;
import io.bloomgate.bench.scenario.DaoComparison.Operation;
import io.bloomgate.bench.scenario.EmptyStoreLoad;
import io.bloomgate.bench.scenario.Reads;
import io.bloomgate.bench.scenario.Reopening;
import io.bloomgate.bench.scenario.Scenario;
import io.bloomgate.bench.scenario.StoreCalls;
import io.bloomgate.bench.scenario.Workloads;
import io.bloomgate.bench.scenario.YcsbWorkload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The presets that time Bloomgate against its peers. Each only chooses cases for the harness. */
final class SpeedPresets {
  private SpeedPresets() {}

  /** A preset whose cases are each a row against both peers. */
  abstract static class AgainstPeers extends DatasetCommand.OnTree {
    @Mixin TimingOptions timing = new TimingOptions(9, 250);

    /**
     * Loads the data once, unless there is no case, and prints a row for each number of threads.
     */
    final void compare(Harness harness, Dataset data, List<Scenario> cases) throws Exception {
      if (cases.isEmpty()) {
        return;
      }
      LoadedData loaded = load(harness, data);
      TextTable table = new TextTable();
      for (Scenario scenario : cases) {
        Timings timings =
            scenario.time(harness, timing.schedule(), loaded, EngineKind.COMPARED, false);
        for (Timing gated : timings.allOf(EngineKind.BLOOMGATE.label())) {
          table.row().label("case", scenario.name()).count("threads", gated.threads());
          for (EngineKind kind : EngineKind.COMPARED) {
            Timing timed = timings.of(kind.label(), gated.threads());
            table.time(kind.label().replace(", ", ",\n"), timed.nanos().median());
          }
          timings.addSpeeds(table, gated, EngineKind.PEER_LABELS);
          table.time("upkeep\nwait", gated.upkeepNanos()).label("operations", scenario.detail());
        }
      }
      harness.println(table);
    }
  }

  @Command(name = "calls", description = "Each public call, against plain RocksDB.")
  static final class Calls extends AgainstPeers {
    private static final List<String> DAO_CALLS =
        Stream.of("gate-", "proxy-")
            .flatMap(way -> Stream.of(way + "absent", way + "present", way + "write"))
            .toList();

    /** The names of all calls, which picocli's help lists. */
    static final class CallNames implements Iterable<String> {
      @Override
      public Iterator<String> iterator() {
        List<Scenario> calls =
            StoreCalls.of(new Dataset(KeyShape.SEQUENTIAL, 2, Dataset.MIN_VALUE_BYTES, 0));
        return Stream.concat(calls.stream().map(Scenario::name), DAO_CALLS.stream()).iterator();
      }
    }

    @Option(
        names = "--calls",
        split = ",",
        paramLabel = "NAME",
        completionCandidates = CallNames.class,
        description =
            "Calls to time, if not all. A first or last word, such as 'scan' or 'absent', stands for every call that has it: ${COMPLETION-CANDIDATES}.")
    @Nullable List<String> names;

    @Option(
        names = "--key-bytes",
        split = ",",
        paramLabel = "N",
        description = "Lengths of uniform keys, if not 24.")
    @Nullable List<Integer> keyLengths;

    Calls() {
      timing = new TimingOptions(7, 60);
    }

    @Override
    int minValueBytes() {
      return 0;
    }

    @Override
    void validate() {
      for (String name : names == null ? List.<String>of() : names) {
        require(
            Iterables.any(new CallNames(), call -> matches(name, call)),
            "--calls: there is no call '" + name + "'; see calls --help");
      }
      if (keyLengths != null) {
        require(
            keyLengths.stream()
                .allMatch(n -> n >= RandomKeys.MIN_BYTES && n <= RandomKeys.MAX_BYTES),
            "--key-bytes must be from " + RandomKeys.MIN_BYTES + " to " + RandomKeys.MAX_BYTES);
        require(shapes.contains(KeyShape.UNIFORM), "--key-bytes needs --shape uniform");
      }
      String missing = null;
      for (KeySpace space : keySpaces()) {
        Dataset data = new Dataset(space, 2, Dataset.MIN_VALUE_BYTES, 0);
        for (Scenario call : Iterables.filter(StoreCalls.of(data), each -> isChosen(each.name()))) {
          missing = StoreCalls.missingKeys(call, data).orElse(null);
          if (missing == null) {
            return;
          }
        }
      }
      require(
          Iterables.any(DAO_CALLS, this::isChosen),
          "--calls: none fits these keys; use " + missing);
    }

    @Override
    List<KeySpace> keySpaces() {
      List<KeySpace> spaces = new ArrayList<>(shapes);
      if (keyLengths != null) {
        spaces.remove(KeyShape.UNIFORM);
        keyLengths.forEach(bytes -> spaces.add(new RandomKeys(bytes)));
      }
      return spaces;
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      List<Scenario> calls = new ArrayList<>();
      for (Scenario call : Iterables.filter(StoreCalls.of(data), each -> isChosen(each.name()))) {
        StoreCalls.missingKeys(call, data)
            .ifPresentOrElse(
                options -> harness.println("For " + call.name() + ", use " + options),
                () -> calls.add(call));
      }
      compare(harness, data, calls);

      TextTable table = new TextTable();
      DaoComparison alone = DaoComparison.withoutDatabase(data.size(), seed);
      for (String call : Iterables.filter(DAO_CALLS, this::isChosen)) {
        Guard guard = call.startsWith("gate") ? Guard.LAMBDAS : Guard.WRAP;
        var operation = Operation.valueOf(call.replaceFirst(".*-", "").toUpperCase(Locale.ROOT));
        Timings timings = alone.time(harness, timing.schedule(), operation, guard);
        for (Timing gated : timings.allOf(guard.label)) {
          table.row().label("call", call).count("threads", gated.threads());

          table.time("gated", gated.nanos().median()).percent("its spread", gated.nanos().spread());
        }
      }
      harness.println(table);
    }

    private boolean isChosen(String call) {
      return names == null || names.stream().anyMatch(name -> matches(name, call));
    }

    private static boolean matches(String name, String call) {
      String word = name.toLowerCase(Locale.ROOT);
      return call.equals(word) || call.startsWith(word + "-") || call.endsWith("-" + word);
    }
  }

  @Command(
      name = "ycsb",
      description = "YCSB A to F. --value-bytes is the size of a record.",
      modelTransformer = Ycsb.WithoutShape.class)
  static final class Ycsb extends AgainstPeers {

    /** YCSB chooses the keys. */
    static final class WithoutShape implements IModelTransformer {
      @Override
      public CommandSpec transform(CommandSpec command) {
        OptionSpec shape = command.findOption("--shape");
        return shape == null ? command : command.remove(shape);
      }
    }

    @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "What to run.")
    List<YcsbWorkload> workloads = List.of(YcsbWorkload.values());

    @Override
    void validate() {
      require(
          valueBytes % YcsbWorkload.FIELDS == 0, "--value-bytes must be a multiple of 10 fields");
    }

    @Override
    List<KeySpace> keySpaces() {
      return List.of(new YcsbKeys());
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      compare(harness, data, EnumSet.copyOf(workloads).stream().map(w -> w.on(data)).toList());
    }
  }

  @Command(
      name = "workloads",
      description = "Deduplication, churn, reads while writing, and a spell check.")
  static final class Applications extends AgainstPeers {
    enum Name {
      DEDUP,
      CHURN,
      READS_WHILE_WRITING,
      SPELL;

      @Override
      public String toString() {
        return Printable.name(this);
      }
    }

    @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "What to run.")
    List<Name> workloads = List.of(Name.values());

    @Option(
        names = "--dictionary",
        paramLabel = "FILE",
        description = "The words that spell stores.")
    Path dictionary = Path.of("/usr/share/dict/american-english-insane");

    @Option(names = "--words", paramLabel = "FILE", description = "The words that spell looks up.")
    Path words = Path.of("/usr/share/dict/ngerman");

    @Mixin KeyFileOptions keyFiles = new KeyFileOptions();

    @Override
    void validate() {
      if (workloads.contains(Name.SPELL)) {
        String missing =
            "%s does not exist: install Debian's %s, name a word list with %s, or leave spell out of --workloads";
        require(
            Files.exists(dictionary),
            missing.formatted(dictionary, "wamerican-insane", "--dictionary"));
        require(Files.exists(words), missing.formatted(words, "wngerman", "--words"));
      }
    }

    /** The spell check comes first, so that a bad file does not end the run at its last row. */
    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      if (workloads.contains(Name.SPELL)) {
        Dataset stored =
            ListedKeys.dataset(dictionary, keyFiles.hex, Dataset.MIN_VALUE_BYTES, seed);
        harness.println("Dictionary: " + stored);
        compare(
            harness,
            stored,
            List.of(Workloads.spellCheck(stored, KeyFile.read(words, keyFiles.hex))));
      }
      List<Scenario> others =
          List.of(
              Workloads.deduplication(data),
              Workloads.churn(data),
              Workloads.readsWhileWriting(data));
      List<String> chosen = workloads.stream().map(Name::toString).toList();
      compare(harness, data, others.stream().filter(each -> chosen.contains(each.name())).toList());
    }
  }

  @Command(name = "cache", description = "Reads of stored keys, against the same cache memory.")
  static final class Cache extends DatasetCommand.OnTree {
    @Option(
        names = "--popularity",
        split = ",",
        paramLabel = "NAME",
        description = "Which are read.")
    List<Reads.Popularity> popularities = List.of(Reads.Popularity.values());

    @Mixin TimingOptions timing = new TimingOptions(11, 200);

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      LoadedData loaded = load(harness, data);
      for (Reads.Popularity popularity : popularities) {
        Timings timings =
            Reads.cached(data, popularity)
                .time(harness, timing.schedule(), loaded, EngineKind.COMPARED, false);
        harness.println("Reads: " + popularity);
        harness.println(
            timings.table(
                EngineKind.PEER_LABELS,
                (timed, row) ->
                    row.percent(
                            "value cache\nhits", new PerRound(timed.details(Double.class)).median())
                        .time("upkeep\nwait", timed.upkeepNanos())));
      }
    }
  }

  @Command(name = "puts", description = "Single puts into an empty store, with upkeep running.")
  static final class Puts extends DatasetCommand {
    @Option(
        names = "--order",
        split = ",",
        paramLabel = "ORDER",
        description = "Orders of the keys: ${COMPLETION-CANDIDATES}.")
    List<KeyOrder> orders = List.of(KeyOrder.RANDOM, KeyOrder.ASCENDING);

    @Option(names = "--rounds", paramLabel = "N", description = "Whole loads for each contender.")
    int rounds = 3;

    @Option(names = "--no-cache", description = "Turn Bloomgate's value cache off.")
    boolean noCache;

    @Option(names = "--one-jvm", description = TimingOptions.ONE_JVM)
    boolean oneJvm;

    Puts() {
      super(100, 2_000_000);
    }

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      double gateBits =
          new LoadedData(data, TreeLayout.COMPACTED, options(), harness).gateBitsPerKey();
      EngineOptions options =
          options()
              .withCacheBytes(noCache ? 0 : EngineOptions.USUAL_CACHE_BYTES)
              .withExtraBloomBits(gateBits);
      Schedule schedule = Schedule.whole(rounds, data.size()).withOneJvm(oneJvm);
      for (KeyOrder order : orders) {
        TextTable table = EmptyStoreLoad.measure(harness, data, order, options, schedule);
        harness.println("Puts: in " + order + " order\n" + table);
      }
    }
  }

  @Command(
      name = "reopen",
      description = "Time to reopen fully filtered, against a scan of the keys.")
  static final class Reopen extends DatasetCommand.OnTree {
    @Option(names = "--rounds", paramLabel = "N", description = "Timed rounds.")
    int rounds = 3;

    @Override
    void measure(Harness harness, Dataset data) throws Exception {
      harness.println(Reopening.measure(harness, load(harness, data), rounds));
    }
  }
}
