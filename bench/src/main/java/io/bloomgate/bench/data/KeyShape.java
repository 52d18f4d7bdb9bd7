package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.bloomgate.Codec;
import io.bloomgate.bench.harness.Printable;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A kind of key. Each maps positions to distinct keys in ascending byte order, so that any key can
 * be made on demand, and any number of them can be loaded without sorting.
 */
public enum KeyShape implements KeySpace {
  /** 24 random bytes. */
  UNIFORM {
    @Override
    public LongFunction<byte[]> keys(long positions, long seed) {
      return new RandomKeys(24).keys(positions, seed);
    }
  },

  /** Pages of 5,000 sites whose sizes follow Zipf's law. */
  URLS {
    @Override
    public LongFunction<byte[]> keys(long positions, long seed) {
      SplittableRandom random = new SplittableRandom(seed);
      List<String> subdomains = List.of("www.", "www.", "www.", "", "en.", "shop.");
      List<String> domains = List.of(".com/", ".com/", ".org/", ".net/", ".de/", ".co.uk/");
      Supplier<String> site =
          () -> "https://" + any(subdomains, random) + word(random) + any(domains, random);
      WeightedTexts sites = zipf(Stream.generate(site).distinct().limit(5_000));
      WeightedTexts sections =
          zipf(Stream.of("articles/", "products/", "wiki/", "blog/2024/", "blog/2025/", "users/"));
      List<String> endings =
          Stream.generate(() -> "-" + word(random) + "-" + word(random) + ".html")
              .limit(4_096)
              .toList();
      return position ->
          new KeySpeller(position, positions)
              .choose(sites)
              .choose(sections)
              .word()
              .append(any(endings, seed, position))
              .bytes();
    }
  },

  /** Lower-case words whose letters are as uneven as those of English. */
  WORDS {
    @Override
    public LongFunction<byte[]> keys(long positions, long seed) {
      List<String> endings = List.of("", "", "", "s", "ed", "er", "ing", "ly", "ness", "ation");
      return position ->
          new KeySpeller(position, positions).word().append(any(endings, seed, position)).bytes();
    }
  },

  /** Numbered rows in the tables of 200 tenants whose sizes follow Zipf's law. */
  TENANT {
    @Override
    public LongFunction<byte[]> keys(long positions, long seed) {
      SplittableRandom random = new SplittableRandom(seed);
      Supplier<String> tenant = () -> "tenant/" + HexFormat.of().toHexDigits(random.nextLong());
      WeightedTexts tenants = zipf(Stream.generate(tenant).distinct().limit(200));
      WeightedTexts tables = zipf(Stream.of("/events/", "/orders/", "/sessions/", "/users/"));
      return position ->
          new KeySpeller(position, positions).choose(tenants).choose(tables).number().bytes();
    }
  },

  /** Version 4 UUIDs as 36 characters. */
  UUID {
    @Override
    public LongFunction<byte[]> keys(long positions, long seed) {
      long stride = (1L << 48) / positions;
      return position -> {
        long first = position * stride + SeededBits.below(stride, seed, position);
        long high = first << 16 | 0x4000 | SeededBits.bits(seed + 1, position) >>> 52;
        long low = Long.MIN_VALUE | SeededBits.bits(seed + 2, position) >>> 2;
        return new UUID(high, low).toString().getBytes(US_ASCII);
      };
    }
  },

  /** Consecutive numbers, as {@link Codec#int64()} encodes them. */
  SEQUENTIAL {
    @Override
    public LongFunction<byte[]> keys(long positions, long seed) {
      return Codec.int64()::encode;
    }
  };

  /** Returns whether the keys are UTF-8 text. */
  public boolean isText() {
    return this != UNIFORM && this != SEQUENTIAL;
  }

  @Override
  public String toString() {
    return Printable.name(this);
  }

  private static WeightedTexts zipf(Stream<String> commonestFirst) {
    SortedMap<String, Double> weights = new TreeMap<>();
    commonestFirst.forEachOrdered(text -> weights.put(text, 1.0 / (weights.size() + 1)));
    return new WeightedTexts(weights);
  }

  private static String word(SplittableRandom random) {
    int words = 1_000_000;
    return new KeySpeller(random.nextInt(words), words).word().text();
  }

  private static String any(List<String> texts, SplittableRandom random) {
    return texts.get(random.nextInt(texts.size()));
  }

  private static String any(List<String> texts, long seed, long position) {
    return texts.get((int) SeededBits.below(texts.size(), seed, position));
  }
}
