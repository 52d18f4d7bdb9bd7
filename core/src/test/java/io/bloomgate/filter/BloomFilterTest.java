package io.bloomgate.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.dynatrace.hash4j.hashing.Hashing;
import io.bloomgate.Codec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BloomFilterTest {
  private static final byte[] PREFIX = "https://example.org/a/long/shared/path/".getBytes(UTF_8);

  private static byte[] number(long n) {
    return Codec.int64().encode(n);
  }

  private static byte[] prefixed(long n) {
    return ByteBuffer.allocate(PREFIX.length + 8).put(PREFIX).putLong(n).array();
  }

  private static BloomFilter filled(long keys, double rate, LongFunction<byte[]> shape) {
    BloomFilter filter = BloomFilter.create(keys, rate);
    LongStream.range(0, keys).forEach(n -> filter.add(shape.apply(n)));
    return filter;
  }

  private static long hits(BloomFilter filter, long from, long count, LongFunction<byte[]> shape) {
    return LongStream.range(from, from + count)
        .filter(n -> filter.mightContain(shape.apply(n)))
        .count();
  }

  private static byte[] bytesOf(BloomFilter filter) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    filter.writeTo(out);
    return out.toByteArray();
  }

  private static BloomFilter read(byte[] bytes) throws IOException {
    return BloomFilter.readFrom(new ByteArrayInputStream(bytes));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.5, 0.1, 0.03, 0.01, 1e-3, 5e-4, 1e-4, 1e-5, 1e-6})
  void meetsItsRateOnSequentialAndPrefixedKeys(double rate) {
    long keys = 300_000;
    long queries = (long) Math.min(2e7, 2000 / rate);
    for (LongFunction<byte[]> shape :
        Arrays.<LongFunction<byte[]>>asList(BloomFilterTest::number, BloomFilterTest::prefixed)) {
      BloomFilter filter = filled(keys, rate, shape);
      assertThat(hits(filter, 0, keys, shape)).isEqualTo(keys);
      // The estimate is exact for random hashes; the count shows that these hashes act so.
      double estimate = filter.estimatedFalsePositiveRate();
      assertThat(estimate).isBetween(0.7 * rate, rate);
      double expected = estimate * queries;
      assertThat((double) hits(filter, keys, queries, shape))
          .isBetween(expected - 4 * Math.sqrt(expected), expected + 4 * Math.sqrt(expected));
      assertThat(filter.estimatedKeyCount()).isCloseTo(keys, withinPercentage(1));
    }
  }

  @Test
  void smallFiltersMeetTheirRateToo() {
    for (long keys = 0; keys <= 10_000; keys += 1 + keys / 10) {
      BloomFilter filter = filled(keys, 0.01, BloomFilterTest::number);
      assertThat(hits(filter, 0, keys, BloomFilterTest::number)).isEqualTo(keys);
      assertThat(filter.estimatedFalsePositiveRate()).isLessThan(keys < 1000 ? 0.0125 : 0.01);
      assertThat(filter.sizeInBytes()).isLessThanOrEqualTo(keys * 4 / 3 + 64);
    }
  }

  @ParameterizedTest
  @CsvSource({"0.01, 1.1", "0.0005, 1.2"})
  void takesLittleMoreThanTheTextbookBits(double rate, double factor) {
    double textbook = -1e6 * Math.log(rate) / Math.pow(Math.log(2), 2);
    assertThat(8.0 * BloomFilter.create(1_000_000, rate).sizeInBytes())
        .isLessThan(factor * textbook);
  }

  @Test
  void usesAllOfMoreThanTwoToThe31Bits() {
    BloomFilter filter = BloomFilter.create(260_000_000, 0.01);
    assertThat(8 * filter.sizeInBytes()).isGreaterThan(5L << 29);
    LongStream.range(0, 4_000_000).forEach(n -> filter.add(number(n)));
    assertThat(hits(filter, 0, 4_000_000, BloomFilterTest::number)).isEqualTo(4_000_000);
    // Keys crowded into the first 2^31 bits would share more bits, and so count 0.15% short.
    assertThat(filter.estimatedKeyCount()).isCloseTo(4_000_000, withinPercentage(0.03));
  }

  @Test
  void concurrentAddsLoseNoBit() throws IOException {
    byte[] expected = bytesOf(filled(2000, 0.01, BloomFilterTest::number));
    for (int round = 0; round < 300; round++) {
      BloomFilter filter = BloomFilter.create(2000, 0.01);
      CompletableFuture<Void> other =
          CompletableFuture.runAsync(
              () -> LongStream.range(0, 1000).forEach(n -> filter.add(number(n))));
      LongStream.range(1000, 2000).forEach(n -> filter.add(number(n)));
      other.join();
      assertThat(bytesOf(filter)).isEqualTo(expected);
    }
  }

  @Test
  void batchQueryAgreesWithSingleQueries() {
    BloomFilter filter = filled(100, 0.1, BloomFilterTest::number);
    byte[][] keys = LongStream.range(0, 333).mapToObj(n -> number(n)).toArray(byte[][]::new);
    boolean[] results = filter.mightContain(keys);
    for (int i = 0; i < keys.length; i++) {
      assertThat(results[i]).isEqualTo(filter.mightContain(keys[i]));
    }
  }

  @Test
  void unionHoldsTheKeysOfBothAndRefusesAnotherSeedOrSize() {
    BloomFilter filter = filled(1000, 0.01, BloomFilterTest::number);
    filter.union(filled(1000, 0.01, BloomFilterTest::prefixed));
    assertThat(hits(filter, 0, 1000, BloomFilterTest::number)).isEqualTo(1000);
    assertThat(hits(filter, 0, 1000, BloomFilterTest::prefixed)).isEqualTo(1000);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.union(BloomFilter.create(1000, 0.01, 7)))
        .withMessageContaining("seed");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> filter.union(BloomFilter.create(2000, 0.01)))
        .withMessageContaining("size");
  }

  @ParameterizedTest
  @CsvSource({
    "-1, 0.01, negative",
    "1, 0, rate",
    "1, 1, rate",
    "1, NaN, rate",
    "9223372036854775807, 0.01, 16 GiB"
  })
  void impossibleFiltersAreRefused(long keys, double rate, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BloomFilter.create(keys, rate))
        .withMessageContaining(cause);
  }

  @Test
  void filtersFollowEachOtherInOneStream() throws IOException {
    BloomFilter large = filled(1_000_000, 1e-6, BloomFilterTest::number);
    BloomFilter seeded = BloomFilter.create(10, 0.2, 42);
    seeded.add(new byte[0]);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    large.writeTo(out);
    seeded.writeTo(out);
    ByteArrayInputStream in = new ByteArrayInputStream(out.toByteArray());
    assertThat(bytesOf(BloomFilter.readFrom(in))).isEqualTo(bytesOf(large));
    assertThat(BloomFilter.readFrom(in).mightContain(new byte[0])).isTrue();
    assertThat(in.available()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "4247424600000001000000000000000500000004000000014c9178fc02a20c380044200004000120"
            + "a28301420010216180006814080040042c69802010f8a1d5",
        "4247424600000001000000000000000500000008000000027ae33e2900a200100000000000000020"
            + "82010000001000400000400400004004000100204000000800200004440000600000000004101000"
            + "00000080001020400001000002000c28004420000400010020820142000021218000281008000000"
            + "2c68800020104000008040340060101100100000200800018002401000000040158401009f33ff17",
        "42474246000000010000000000000005000000100000000123f6a79f02a20c380044200004000120"
            + "a28301420010216180006814080040042c6980206010400800a04034446010710010000024181001"
            + "800240900010204015850100300210005030100220000009280181a24022c100854000000984c000"
            + "07400080000214020700212001000a044000901840804000054008a80850009088400c112a318535"
      })
  void formatVersionOneStaysReadable(String hex) throws IOException {
    BloomFilter filter = read(HexFormat.of().parseHex(hex));
    assertThat(hits(filter, 0, 6, BloomFilterTest::number)).isEqualTo(6);
    assertThat(hits(filter, 0, 6, BloomFilterTest::prefixed)).isEqualTo(6);
    assertThat(hits(filter, 6, 100, BloomFilterTest::number)).isLessThan(20);
  }

  /** Returns a key that holds the XXH3 of a small number, as a hashed tenant's id would be. */
  private static byte[] withHashedId(long id, int at, int length, long n) {
    ByteBuffer key = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    key.putLong(length - at - 8, n);
    return key.putLong(at, Hashing.xxh3_64().hashLongToLong(id)).array();
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 32, 48, 64})
  void keysThatHoldAHashedIdKeepTheRate(int length) {
    for (int id = 0; id < 8; id++) {
      for (int at = 0; at < length; at += 8) {
        long tenant = id;
        int offset = at;
        LongFunction<byte[]> keys = n -> withHashedId(tenant, offset, length, n);
        BloomFilter filter = filled(1000, 0.01, keys);
        assertThat(hits(filter, 0, 1000, keys)).isEqualTo(1000);
        assertThat(hits(filter, 1000, 2000, keys)).as("id %d at %d", id, at).isLessThan(30);
      }
    }
  }

  @Test
  void versionOneKeepsSuchKeysThroughAddsAndUnions() throws IOException {
    // Written by version 1: create(10, 0.01), with the key withHashedId(0, 0, 16, 1).
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "4247424600000001000000000000000000000008000000014342d9a6000002000000000004000000"
                    + "00000000000000000000000800000000004000000000000000000800000040000000000000000000"
                    + "00000008000000080000000064c69edd");
    LongFunction<byte[]> keys = n -> withHashedId(n, 8 * (int) n, 16, 1);
    BloomFilter old = read(stored);
    assertThat(bytesOf(old)).isEqualTo(stored);
    BloomFilter fresh = BloomFilter.create(10, 0.01);
    fresh.add(keys.apply(1));
    BloomFilter other = read(bytesOf(fresh));
    other.union(old);
    old.union(fresh);
    for (BloomFilter both : List.of(old, other, read(bytesOf(old)))) {
      assertThat(hits(both, 0, 2, keys)).isEqualTo(2);
      assertThat(both.mightContain(new byte[][] {keys.apply(0), keys.apply(1)})).containsOnly(true);
      assertThat(both.add(keys.apply(0))).isFalse();
    }
  }

  @Test
  void ofConcurrentAddsOfANewKeySomeSayTrueAndNoLaterOneDoes() {
    BloomFilter filter = BloomFilter.create(100_000, 1e-9);
    Supplier<BitSet> addAll =
        () -> {
          BitSet fresh = new BitSet();
          IntStream.range(0, 100_000).forEach(n -> fresh.set(n, filter.add(number(n))));
          return fresh;
        };
    CompletableFuture<BitSet> other = CompletableFuture.supplyAsync(addAll);
    BitSet fresh = addAll.get();
    fresh.or(other.join());
    assertThat(fresh.cardinality()).isEqualTo(100_000);
    assertThat(addAll.get().cardinality()).isZero();
  }

  @Test
  void everyDamagedOrTruncatedStreamIsRefused() throws IOException {
    byte[] good = bytesOf(filled(100, 0.01, BloomFilterTest::number));
    for (int i = 0; i < good.length; i++) {
      byte[] truncated = Arrays.copyOf(good, i);
      byte[] damaged = good.clone();
      damaged[i] ^= 0x10;
      assertThatIOException().isThrownBy(() -> read(truncated)).withMessageContaining("truncated");
      assertThatIOException().isThrownBy(() -> read(damaged));
    }
  }

  @Test
  void falseSizeCausesNoHugeAllocation() throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(bytesOf(BloomFilter.create(100_000, 0.01)));
    CRC32C checksum = new CRC32C();
    checksum.update(bytes.putInt(20, 250_000_000).array(), 0, 24);
    bytes.putInt(24, (int) checksum.getValue());
    assertThatIOException()
        .isThrownBy(() -> read(bytes.array()))
        .withMessageContaining("truncated");
  }
}
