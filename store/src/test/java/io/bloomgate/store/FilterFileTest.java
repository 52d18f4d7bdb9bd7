package io.bloomgate.store;

import static io.bloomgate.store.TextStores.assertFilters;
import static io.bloomgate.store.TextStores.assertHolds;
import static io.bloomgate.store.TextStores.family;
import static io.bloomgate.store.TextStores.fill;
import static io.bloomgate.store.TextStores.keys;
import static io.bloomgate.store.TextStores.open;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.bloomgate.PrefixShape;
import io.bloomgate.store.internal.saved.FilterFile;
import io.bloomgate.store.internal.saved.SavedFilters;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file of filters that cannot be used is logged and rebuilt: never trusted, never fatal. */
class FilterFileTest extends StoreFixture {
  private static final int KEYS = 300;
  private static final int PREAMBLE = 8;
  private static final int HEADER_END = 40;
  private static final long[] EXTREMES = {
    0, -1, 1L << 31, 1L << 49, 0x7fffffff7fffffffL, 0x07ffffff07ffffffL
  };

  /** The hash takes different paths for keys of different lengths. */
  private static final List<String> OF_EVERY_LENGTH =
      IntStream.range(0, 300).mapToObj(n -> "zyxwvut".repeat(50).substring(0, n)).toList();

  private Path file;
  private byte[] saved;

  @BeforeEach
  void saveFilters() throws IOException {
    try (var store = open(builder().segmentKeys(100))) {
      OF_EVERY_LENGTH.forEach(key -> store.put(key, "v"));
      for (var family : List.of(store, family(store, "other"))) {
        fill(family, 0, KEYS);
        family.filterPrefixes(PrefixShape.length(8));
        family.awaitFilters();
      }
    }
    file = directory.resolve(FilterFile.NAME);
    saved = Files.readAllBytes(file);
  }

  private static byte[] withChecksum(byte[] bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, 0, bytes.length - 4);
    return ByteBuffer.wrap(bytes).putInt(bytes.length - 4, (int) checksum.getValue()).array();
  }

  private void assertRebuilt(byte[] content, String cause) throws IOException {
    Files.write(file, content);
    try (var store = open(directory)) {
      assertThat(warnings.take())
          .singleElement()
          .asString()
          .contains(file.getFileName().toString(), cause);
      store.awaitFilters();
      assertHolds(store, 0, KEYS);
    }
    try (var store = open(directory)) {
      assertFilters(store, 0, KEYS);
    }
    assertThat(warnings.take()).isEmpty();
  }

  @Test
  void truncatedFileIsRebuilt() throws IOException {
    assertRebuilt(new byte[0], "truncated");
    assertRebuilt(Arrays.copyOf(saved, 9), "truncated");
    assertRebuilt(Arrays.copyOf(saved, saved.length - 1), "truncated");
  }

  @Test
  void corruptFileIsRebuilt() throws IOException {
    saved[saved.length - 20] ^= 1;
    assertRebuilt(saved, "checksum");
  }

  @Test
  void foreignFileIsRebuilt() throws IOException {
    assertRebuilt(
        PlainRocksDb.bytes("Notes that somebody keeps here"), "not a file of Bloomgate filters");
  }

  @Test
  void newerFileIsRebuilt() throws IOException {
    assertRebuilt(withChecksum(ByteBuffer.wrap(saved).putInt(4, 3).array()), "version 3");
  }

  @Test
  void directoryInItsPlaceIsLoggedAndLeftAlone() throws IOException {
    Files.delete(file);
    Path inside = Files.createFile(Files.createDirectory(file).resolve("inside"));
    try (var store = open(directory)) {
      assertHolds(store, 0, KEYS);
    }
    assertThat(warnings.take()).hasSize(2);
    assertThat(inside).exists();
  }

  /** Never regenerate a resource: a change to the hash, the bits or the layout needs a version. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void fileOfEachFormatVersionStillLoads(int version) throws IOException {
    byte[] pinned;
    try (InputStream in = getClass().getResourceAsStream("filters-version-" + version + ".bin")) {
      pinned = in.readAllBytes();
    }
    // It was made from the same keys, so this database's digest and sequence numbers are true of
    // it.
    System.arraycopy(saved, PREAMBLE, pinned, PREAMBLE, HEADER_END - PREAMBLE);
    Files.write(file, withChecksum(pinned));
    var store = own(open(builder().segmentKeys(100)));
    assertThat(OF_EVERY_LENGTH).allMatch(store::contains);
    for (var family : List.of(store, family(store, "other"))) {
      assertHolds(family, 0, KEYS);
      assertFilters(family, 0, KEYS);
      assertThat(family.stats().passedThrough()).isZero();
      assertThat(keys(0, KEYS)).allMatch(family::containsPrefix);
      assertThat(keys(KEYS, 2 * KEYS)).noneMatch(family::containsPrefix);
      assertThat(family.stats().scans().skipped() > KEYS / 2).isEqualTo(version > 1);
    }
    assertThat(warnings.take()).isEmpty();
  }

  /**
   * The test above replaces the header, so this one pins it. Only the version and checksum may
   * change.
   */
  @Test
  void headerAndDigestAreThoseOfEveryFormatVersion() throws IOException {
    Path closed = Files.createDirectory(root.resolve("closed"));
    for (String name : List.of("CURRENT", "MANIFEST-000005", "000004.log")) {
      Files.writeString(closed.resolve(name), "the bytes of " + name);
    }
    SavedFilters.save(closed, closed, SavedFilters.stamp(closed, 7, 9), Map.of());
    assertThat(HexFormat.of().formatHex(Files.readAllBytes(closed.resolve(FilterFile.NAME))))
        .isEqualTo(
            "424746530000000258d731c4216154d135b7836ea8a8f838"
                + "000000000000000700000000000000090000000086b95eef");
  }

  @Test
  void randomDamageIsAlwaysNoticed() throws IOException {
    Random random = new Random(Long.getLong("bloomgate.seed", 1));
    for (int round = 0; round < 50; round++) {
      byte[] damaged = mutate(random, 0);
      Files.write(file, damaged);
      try (var store = open(builder().readOnly(true))) {
        assertThat(warnings.take()).hasSize(Arrays.equals(damaged, saved) ? 0 : 1);
        assertHolds(store, 0, KEYS);
      }
    }
  }

  /** Such a file may hold wrong bits, which no reader could tell, so lookups are not checked. */
  @Test
  void damageUnderAValidChecksumIsNeverFatalAndAllocatesLittle() throws IOException {
    Random random = new Random(Long.getLong("bloomgate.seed", 1));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int rounds = Integer.getInteger("bloomgate.fuzzRounds", 200);
    for (int round = 0; round < rounds; round++) {
      Files.write(file, withChecksum(mutate(random, HEADER_END)));
      long before = threads.getCurrentThreadAllocatedBytes();
      try (var store = open(builder().segmentKeys(100).readOnly(true))) {
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(16 << 20);
        for (var family : List.of(store, family(store, "other"))) {
          family.awaitFilters();
          assertThat(family.getAll(keys(0, KEYS))).hasSize(KEYS);
          assertThat(family.stats().filterBytes()).as("round %d", round).isLessThan(1 << 16);
        }
      }
    }
    assertThat(warnings.take())
        .allMatch(
            warning -> warning.startsWith("Rebuilding the filters") && !warning.endsWith("null"))
        .anyMatch(warning -> warning.contains("a filter's size"))
        .anyMatch(warning -> warning.contains("a boundary's length"))
        .hasSizeLessThan(rounds);
  }

  private byte[] mutate(Random random, int start) {
    byte[] bytes = saved.clone();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      int at = start + random.nextInt(bytes.length - start - 8);
      switch (random.nextInt(8)) {
        case 0 -> {
          return Arrays.copyOf(bytes, at + 4 + random.nextInt(200));
        }
        case 1, 2, 3 ->
            ByteBuffer.wrap(bytes).putLong(at, EXTREMES[random.nextInt(EXTREMES.length)]);
        default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      }
    }
    return bytes;
  }
}
