package io.bloomgate.bench.report;

import io.bloomgate.bench.contender.ExistingDatabase;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.contender.Subject;
import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.harness.Machine;
import io.bloomgate.bench.harness.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.rocksdb.RocksDB;

/** The hardware, versions and settings that a report states. */
public final class About {
  private About() {}

  public static Map<String, String> of(
      Subject subject, Path location, long seed, int threads, Pace pace, List<String> arguments)
      throws IOException {
    RocksDB.loadLibrary();
    Map<String, String> about = new LinkedHashMap<>();
    about.put("Data", subject.describe());
    about.put("Tree", subject.shape().toString());
    about.put("Machine", Machine.summary());
    about.put("Processor", Machine.processor().orElse("not named by the system"));
    about.put("Memory", Units.bytes((double) Machine.memoryBytes()));
    about.put("File system", Files.getFileStore(location).type());
    about.put(
        "JVM",
        System.getProperty("java.vm.name")
            + " "
            + Runtime.version()
            + ", heap up to "
            + Units.bytes((double) Runtime.getRuntime().maxMemory()));
    about.put(
        "Bloomgate",
        Objects.requireNonNullElse(
            About.class.getPackage().getImplementationVersion(), "not run from its jar"));
    about.put("RocksDB", RocksDB.rocksdbVersion().toString());
    about.put(
        "Caches",
        Units.bytes((double) Settings.BLOCK_CACHE_BYTES)
            + " of block cache; Bloomgate's value cache is off");
    about.put(
        "Same memory",
        "RocksDB gets Bloomgate's filter memory as "
            + (subject instanceof ExistingDatabase
                ? "more block cache"
                : "more bits in its own Bloom filters"));
    about.put(
        "Timing",
        "median of %s rounds of %s ms on %s, from the page cache"
            .formatted(
                pace.rounds().timed(),
                pace.turn().toMillis(),
                threads == 1 ? "1 thread" : threads + " threads"));
    about.put("Seed", Long.toString(seed));
    about.put("Command", String.join(" ", arguments));
    about.put("Date", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    return about;
  }
}
