package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Printable;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * A workload whose operations come in random order.
 *
 * @param shares of each operation that it has; they add up to 1
 */
public record Mix(Map<Operation, Double> shares) implements Serializable {
  private static final int SCAN_ENTRIES = 10;
  private static final int CACHE_FILL = 200_000;

  /** What an application does to a store. */
  public enum Operation {
    /** Gets of absent keys. */
    MISSES,
    /** Gets of stored keys. */
    HITS,
    /** Scans of ten entries, from a stored key on. */
    SCANS,
    /** Puts of new keys. */
    WRITES;

    @Override
    public String toString() {
      return Printable.name(this);
    }
  }

  /** Takes weights on any scale, of which at least one is above 0. */
  public static Mix of(Map<Operation, Double> weights) {
    double total = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    Map<Operation, Double> shares = new EnumMap<>(weights);
    shares.values().removeIf(weight -> weight == 0);
    shares.replaceAll((operation, weight) -> weight / total);
    return new Mix(shares);
  }

  public double share(Operation operation) {
    return shares.getOrDefault(operation, 0.0);
  }

  /**
   * Returns the mix on keys from all over the store, with the caches that a store has by default.
   * On the user's {@code own} lookups the value cache is off, since it would learn the whole file.
   */
  public Scenario scenario(LookupSource generated, @Nullable LookupStream own, long seed) {
    return new Scenario(
        toString(),
        "mix",
        own == null ? Scenario.Mode.STATEFUL : Scenario.Mode.REPEATING,
        engine -> {
          Keys keys =
              own == null
                  ? new Keys(
                      generated.make(1, Integer.MAX_VALUE), generated.make(0, Integer.MAX_VALUE))
                  : new Keys(
                      own.absentShare() > 0 ? own.only(true) : generated.make(1, Integer.MAX_VALUE),
                      own.only(false));
          // An empty block cache takes new memory from the system for each read.
          LookupLoop.getEach(engine, generated.make(0.01, CACHE_FILL));
          return work(engine, keys, new SplittableRandom(seed));
        });
  }

  private Work work(Engine engine, Keys keys, SplittableRandom random) {
    return new Work(
        count -> {
          Client<byte[]> client = engine.client(Codec.bytes(), keys.valueBytes);
          Operation[] operations =
              Stream.generate(() -> draw(random)).limit(count).toArray(Operation[]::new);
          LookupStream steps = LookupStream.of(count, step -> keys.next(operations[step]));
          byte[][] values = new byte[count][];
          for (int step = 0; step < count; step++) {
            if (operations[step] == Operation.WRITES) {
              values[step] = keys.newValue(random);
            }
          }
          return () -> run(client, operations, steps, values);
        });
  }

  private static void run(
      Client<byte[]> client, Operation[] operations, LookupStream steps, byte[][] values)
      throws RocksDBException {
    byte[][] keys = steps.keys();
    long[] answers = steps.answers();
    int lastWrite = -1;
    for (int step = 0; step < keys.length; step++) {
      if (operations[step] == Operation.WRITES) {
        client.put(keys[step], values[step]);
        lastWrite = step;
      } else {
        long answer =
            operations[step] == Operation.SCANS
                ? client.scanFrom(keys[step], SCAN_ENTRIES)
                : client.answer(keys[step]);
        if (answer != answers[step]) {
          throw steps.wrong(step, answer != Answers.ABSENT);
        }
      }
    }
    Answers.require(
        lastWrite < 0 || client.answer(keys[lastWrite]) == Answers.of(values[lastWrite]),
        "a key did not give the value just written");
  }

  private Operation draw(SplittableRandom random) {
    double left = random.nextDouble();
    Operation drawn = Operation.MISSES;
    for (Map.Entry<Operation, Double> share : shares.entrySet()) {
      drawn = left >= 0 ? share.getKey() : drawn;
      left -= share.getValue();
    }
    return drawn;
  }

  /** Goes round the absent and the stored keys. */
  private static final class Keys {
    final int valueBytes;
    private final LookupStream absent;
    private final LookupStream stored;
    private long absentUsed;
    private long storedUsed;
    private long written;

    Keys(LookupStream absent, LookupStream stored) {
      this.absent = absent;
      this.stored = stored;
      this.valueBytes = stored.valueBytes();
    }

    LookupStream.Expected next(Operation operation) {
      return switch (operation) {
        case MISSES -> at(absent, absentUsed++);
        case HITS, SCANS -> at(stored, storedUsed++);
        case WRITES -> newKey();
      };
    }

    /** A new key lies beside a stored one, so that writes are spread as reads are. */
    private LookupStream.Expected newKey() {
      byte[] beside = at(stored, written).key();
      ByteBuffer key = ByteBuffer.allocate(beside.length + Long.BYTES).put(beside);
      return new LookupStream.Expected(
          key.putLong(Long.MIN_VALUE + written++).array(), Answers.ABSENT);
    }

    /** Its second half repeats the first, as in a {@link Dataset}. */
    byte[] newValue(SplittableRandom random) {
      byte[] value = new byte[valueBytes];
      random.nextBytes(value);
      System.arraycopy(value, 0, value, valueBytes / 2, valueBytes / 2);
      return value;
    }

    private static LookupStream.Expected at(LookupStream lookups, long used) {
      int step = (int) (used % lookups.size());
      return new LookupStream.Expected(lookups.keys()[step], lookups.answers()[step]);
    }
  }

  /** Returns such a text as "90.0% misses, 10.0% hits". */
  @Override
  public String toString() {
    return shares.entrySet().stream()
        .map(share -> Units.percent(share.getValue()) + " " + share.getKey())
        .collect(Collectors.joining(", "));
  }
}
