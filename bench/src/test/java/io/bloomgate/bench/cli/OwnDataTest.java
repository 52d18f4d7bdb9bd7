package io.bloomgate.bench.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.StoredData;
import io.bloomgate.bench.harness.Harness;
import io.bloomgate.bench.harness.Progress;
import io.bloomgate.bench.harness.Schedule;
import io.bloomgate.bench.harness.Timings;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.bench.scenario.Mix;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.StringAppendOperator;

/** Measures on a user's files and databases. */
class OwnDataTest {
  private static final int KEYS = 300;

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"plain", "merges", "reversed", "prefixes", "blobs", "mmap", "elsewhere"})
  void aDatabaseIsMeasuredAndLeftByteForByte(String kind) throws Exception {
    Path db = database(kind);
    Path lookups =
        Files.write(root.resolve("lookups"), List.of(key(0), key(KEYS - 1), "no", key(5)));
    Map<Path, String> before = digests(db.getParent());

    CommandRun generated = run("lookups", "--db", db, "--absent", 50, "--one-jvm").succeeded();
    CommandRun own =
        run("lookups", "--db", db, "--lookups-file", lookups, "--times-only", "--one-jvm")
            .succeeded();

    assertThat(generated.out()).contains(KEYS + " keys in column family");
    assertThat(generated.rows("RocksDB, same memory").get(0).get(5)).isEqualTo("100%");
    assertThat(generated.rows("Bloomgate").get(0).get(5)).matches("[45]\\d\\.\\d%");
    assertThat(own.out()).contains("4 from the file, 1 of them absent");
    scanAndLookUp(db, "default");
    assertThat(digests(db.getParent())).isEqualTo(before);
  }

  /** The mix checks each answer. A whole report on each kind of database would take too long. */
  private void scanAndLookUp(Path db, String family) throws Exception {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    try (Harness harness = new Harness(Workspace.in(root), new Progress(nowhere), nowhere)) {
      StoredData data =
          new ExistingDatabase(db, family, EngineOptions.UNCACHED, 1, harness.progress());
      Timings timings =
          Mix.of(Map.of(Mix.Operation.SCANS, 1.0, Mix.Operation.MISSES, 1.0))
              .scenario(data.lookups(), null, 1)
              .time(
                  harness,
                  Schedule.whole(1, 200).withOneJvm(true),
                  data,
                  ExistingDatabase.KINDS,
                  false);
      assertThat(timings.all()).hasSize(2);
    }
  }

  @Test
  void lookupsOfWhichNoneIsStoredGetAWarningAndNoFigures() throws Exception {
    Path db = database("plain");
    String hex = HexFormat.of().formatHex(key(1).getBytes(UTF_8));
    Path lookups = Files.write(root.resolve("lookups"), List.of(hex, hex + "00"));

    for (String command : List.of("lookups", "report")) {
      CommandRun run = run(command, "--db", db, "--lookups-file", lookups);
      assertThat(run.exitCode()).isNotZero();
      assertThat(run.out())
          .contains("Warning: none of the 2 keys", "--hex")
          .doesNotContain("speed");
    }
    assertThat(
            run(
                    "lookups",
                    "--db",
                    db,
                    "--lookups-file",
                    lookups,
                    "--hex",
                    "--times-only",
                    "--one-jvm")
                .succeeded()
                .out())
        .contains("2 from the file, 1 of them absent");
  }

  @Test
  void anotherColumnFamilyCanBeChosen() throws Exception {
    Path db = database("family");

    run("lookups", "--db", db).failedWith("--family chooses another");
    run("lookups", "--db", db, "--family", "nope").failedWith("it has \"default\", \"users\"");
    assertThat(run("lookups", "--db", db, "--family", "users", "--one-jvm").succeeded().out())
        .contains(KEYS + " keys in column family \"users\"");
    scanAndLookUp(db, "users");
  }

  @Test
  void nothingMayBeWrittenInsideTheDatabase() throws Exception {
    Path db = database("plain");

    run("report", "--db", db, "--out", db.resolve("new/report"))
        .failedWith("--out must be outside");
    run("report", "--db", db, "--mix", "hits=1,writes=1").failedWith("cannot have writes");
    CommandRun.of("--db", db, "--dir", db).failedWith("--dir must be outside");
  }

  @Test
  void aMixThatIsUnclearIsRefused() {
    run("report", "--mix", "hits=1,HITS=2").failedWith("has hits twice");
    run("report", "--mix", "hits=0").failedWith("a weight above 0");
    for (String term : List.of("hits=-1", "hits=NaN", "hits", "reads=1")) {
      run("report", "--mix", term).failedWith("has \"" + term + "\": it needs misses");
    }
  }

  @Test
  void aReportShowsTheUsersTextAsText() throws Exception {
    Path keys =
        Files.write(
            root.resolve("k&eys"), IntStream.range(0, 8_000).mapToObj(OwnDataTest::key).toList());
    Path lookups = Files.write(root.resolve("lookups"), List.of(key(1), "no"));
    Path out = root.resolve("out");

    run(
            "report",
            "--one-jvm",
            "--keys-file",
            keys,
            "--lookups-file",
            lookups,
            "--mix",
            "misses=60%,hits=20,scans=10.0,writes=10",
            "--segment-keys",
            2_000,
            "--out",
            out)
        .succeeded();

    assertThat(Files.readString(out.resolve("report.html")).replaceAll("base64,[^\"]+", ""))
        .contains("&lt;script&gt;", "k&amp;eys", "Your lookups", "Empty scans", "data:image/png")
        .doesNotContain("<script", "NaN", "http:", "https:");
    assertThat(Files.readAllLines(out.resolve("report-segments.csv")))
        .anyMatch(line -> line.startsWith("\"\"\"=<script>"))
        .noneMatch(line -> line.matches("(.*,)?\"?=.*"));
    assertThat(Files.readAllLines(out.resolve("report-empty-scans.csv")))
        .hasSize(9)
        .anyMatch(line -> line.matches("delimited-prefix,Bloomgate,.*through.*"));
    JsonNode json = new ObjectMapper().readTree(out.resolve("report.json").toFile());
    assertThat(json.get("absentShares")).hasSize(30);
    assertThat(json.at("/ownLookups/0/absentShare").asDouble()).isEqualTo(0.5);
    assertThat(json.at("/absentShares/0/spread").isNull()).as("one round has no spread").isTrue();
    assertThat(json.at("/verdict/mix/operations").asText())
        .isEqualTo("60.0% misses, 20.0% hits, 10.0% scans, 10.0% writes");
    assertThat(json.at("/verdict/parts").findValuesAsText("operations"))
        .containsExactly("misses", "hits", "scans", "writes");
    assertThat(json.get("absentShares").findValues("blockReadsEach"))
        .as("the data fits into a warm cache")
        .allMatch(blocks -> blocks.asDouble() == 0);
    assertThat(json.get("falsePositives"))
        .hasSize(7)
        .allSatisfy(
            row ->
                assertThat(row.get("measuredRate").asDouble() / row.get("predictedRate").asDouble())
                    .isBetween(0.6, 1.4));
    assertThat(ImageIO.read(out.resolve("report-throughput.png").toFile())).isNotNull();
  }

  private static String key(int number) {
    return "=<script>" + (1_000 + number);
  }

  /** Leaves half of the entries in the write-ahead log, with values of 0 to 6 bytes. */
  private Path database(String kind) throws Exception {
    RocksDB.loadLibrary();
    Path home = Files.createDirectory(root.resolve("home"));
    try (Options options = new Options().setCreateIfMissing(true);
        StringAppendOperator append = new StringAppendOperator(';');
        FlushOptions flush = new FlushOptions()) {
      switch (kind) {
        case "merges" -> options.setMergeOperator(append);
        case "reversed" -> options.setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR);
        case "prefixes" ->
            options.useCappedPrefixExtractor(12).setMemtablePrefixBloomSizeRatio(0.1);
        case "blobs" -> options.setEnableBlobFiles(true);
        case "mmap" -> options.setAllowMmapReads(true);
        case "elsewhere" ->
            options
                .setWalDir(home.resolve("wal").toString())
                .setDbLogDir(home.resolve("log").toString());
        default -> {}
      }
      try (RocksDB db = RocksDB.open(options, home.resolve("db").toString())) {
        ColumnFamilyHandle family =
            kind.equals("family")
                ? db.createColumnFamily(new ColumnFamilyDescriptor("users".getBytes(UTF_8)))
                : db.getDefaultColumnFamily();
        for (int i = 0; i < KEYS; i++) {
          byte[] key = key(i).getBytes(UTF_8);
          byte[] value = "v".repeat(i % 7).getBytes(UTF_8);
          if (kind.equals("merges")) {
            db.merge(family, key, value);
            db.merge(family, key, value);
          } else {
            db.put(family, key, value);
          }
          if (i == KEYS / 2) {
            db.flush(flush, family);
          }
        }
      }
    }
    return home.resolve("db");
  }

  private static Map<Path, String> digests(Path directory) throws IOException {
    Map<Path, String> digests = new TreeMap<>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.toList()) {
        byte[] bytes = Files.isDirectory(file) ? new byte[0] : Files.readAllBytes(file);
        digests.put(
            file, Hashing.sha256().hashBytes(bytes) + " " + Files.getLastModifiedTime(file));
      }
    }
    return digests;
  }

  private CommandRun run(Object... words) {
    return CommandRun.of(
        Stream.concat(Stream.of(words), Stream.of("--rounds", 1, "--turn-millis", 1, "--dir", root))
            .toArray());
  }
}
