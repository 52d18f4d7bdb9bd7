package io.bloomgate.bench.command;

import io.bloomgate.bench.contender.Testbed;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.KeySpace;
import io.bloomgate.bench.data.RandomKeys;
import io.bloomgate.bench.duel.Arena;
import io.bloomgate.bench.duel.Call;
import io.bloomgate.bench.duel.GateCall;
import io.bloomgate.bench.harness.Workspace;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Times each {@link Call} and {@link GateCall}. */
@Command(
    name = "calls",
    description = "Each public call, against RocksDB with the same total memory.")
public final class CallsCommand extends DatasetCommand {
  /** For picocli's help. */
  static final class CallNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return all().map(Object::toString).iterator();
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

  @Mixin TreeOption tree = new TreeOption();
  @Mixin TimingOptions timing = new TimingOptions(7, 60);

  CallsCommand() {
    super(100, 10_000_000);
  }

  @Override
  void validate() {
    timing.validate(this);
    if (names != null) {
      for (String name : names) {
        require(
            all().anyMatch(call -> matches(name, call)),
            "--calls: there is no call '" + name + "'; see calls --help");
      }
    }
    if (keyLengths != null) {
      require(
          keyLengths.stream().allMatch(n -> n >= RandomKeys.MIN_BYTES && n <= RandomKeys.MAX_BYTES),
          "--key-bytes must be from " + RandomKeys.MIN_BYTES + " to " + RandomKeys.MAX_BYTES);
      require(shapes.contains(KeyShape.UNIFORM), "--key-bytes needs --shape uniform");
    }
  }

  @Override
  List<KeySpace> keySpaces() {
    List<KeySpace> spaces = new ArrayList<>();
    for (KeyShape shape : shapes) {
      if (shape == KeyShape.UNIFORM && keyLengths != null) {
        keyLengths.forEach(bytes -> spaces.add(new RandomKeys(bytes)));
      } else {
        spaces.add(shape);
      }
    }
    return spaces;
  }

  @Override
  void measure(Dataset data, Workspace workspace) throws Exception {
    Arena arena = new Arena(workspace, progress(), timing.threadCounts(), timing.pace());
    List<Call> calls = storeCalls(data);
    if (!calls.isEmpty()) {
      Testbed testbed = tree.testbed(this, data, settings(), workspace);
      DuelTable table = new DuelTable();
      for (Call call : calls) {
        table.add(call, call.peerCall(), arena.play(call.toString(), call, testbed));
      }
      table.printRatios(out(), "call", "RocksDB does");
    }
    DuelTable table = new DuelTable();
    for (GateCall call : chosen(GateCall.values())) {
      table.add(call, "", arena.play(call, data.size(), data.seed()));
    }
    table.printCosts(out());
  }

  /** Returns the chosen calls that these keys allow, and says what the others need. */
  private List<Call> storeCalls(Dataset data) {
    List<Call> possible = new ArrayList<>();
    Map<String, List<String>> leftOut = new LinkedHashMap<>();
    for (Call call : chosen(Call.values())) {
      call.missingKeys(data)
          .ifPresentOrElse(
              options ->
                  leftOut.computeIfAbsent(options, same -> new ArrayList<>()).add(call.toString()),
              () -> possible.add(call));
    }
    leftOut.forEach(
        (options, calls) -> println("For " + String.join(" and ", calls) + ", use " + options));
    return possible;
  }

  private <C> List<C> chosen(C[] calls) {
    List<String> wanted = names;
    return Stream.of(calls)
        .filter(call -> wanted == null || wanted.stream().anyMatch(name -> matches(name, call)))
        .toList();
  }

  private static boolean matches(String name, Object call) {
    String full = call.toString();
    String word = name.toLowerCase(Locale.ROOT);
    return full.equals(word) || full.startsWith(word + "-") || full.endsWith("-" + word);
  }

  private static Stream<Object> all() {
    return Stream.concat(Stream.of(Call.values()), Stream.of(GateCall.values()));
  }
}
