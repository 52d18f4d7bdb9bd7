package io.bloomgate.dao.internal.gate;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.dao.GateException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the same bytes to any two keys that the backend may treat as equal. Thread-safe.
 *
 * <p>Some backends say for themselves how they compare keys, in a {@link KeyComparison}, but may be
 * out of reach when the gate is built. Until the comparison is known, no lookup gets bytes, so all
 * pass through. The written keys are remembered as they were given, so that they can be encoded
 * again.
 */
public final class KeyEncoder<K> {
  private static final int MAX_EARLY_KEYS = 50_000;

  private final Codec<K> codec;
  private final @Nullable UnaryOperator<K> normalizer;
  private final @Nullable TextParts<K> textParts;
  private final @Nullable IntegerKeys integers;
  private final boolean chosen;
  private volatile @Nullable KeyComparison<K> comparison;

  // Guarded by this.
  private List<K> earlyKeys = new ArrayList<>();
  private boolean lostEarlyKeys;

  /**
   * Makes an encoder.
   *
   * @param normalizer null where equal keys have equal bytes already
   * @param textParts null unless the text parts of a composite key have a normalizer of their own
   * @param chosen whether the user has said how keys compare, or this is the default
   * @param comparison null until {@link #learn} gives it
   */
  public KeyEncoder(
      Codec<K> codec,
      @Nullable UnaryOperator<K> normalizer,
      @Nullable TextParts<K> textParts,
      boolean chosen,
      @Nullable KeyComparison<K> comparison) {
    this.codec = codec;
    this.normalizer = normalizer;
    this.textParts = textParts;
    this.integers = IntegerKeys.of(codec);
    this.chosen = chosen;
    this.comparison = comparison;
  }

  public Codec<K> codec() {
    return codec;
  }

  @Nullable UnaryOperator<K> normalizer() {
    return normalizer;
  }

  public boolean chosen() {
    return chosen;
  }

  public @Nullable KeyComparison<K> comparison() {
    return comparison;
  }

  /** Encodes a key that the backend holds, or that {@link #tryEncode} has accepted. */
  public byte[] encode(K key) {
    return encode(key, comparison);
  }

  private byte[] encode(K key, @Nullable KeyComparison<K> column) {
    requireNonNull(key, "A key cannot be null");
    K typed = ofKeyType(key);
    UnaryOperator<K> canonical = column == null ? null : column.canonical();
    K same = canonical == null ? typed : canonical.apply(typed);
    if (textParts != null) {
      return textParts.encode(same);
    }
    return codec.encode(
        normalizer == null || (column != null && column.complete())
            ? same
            : requireNonNull(normalizer.apply(same), "The normalizer returned null"));
  }

  @SuppressWarnings("unchecked") // The codec shows what K is.
  private K ofKeyType(K key) {
    return integers == null ? key : (K) integers.convert(key);
  }

  /**
   * Returns null for a key that has no bytes, and about which only the backend can speak. A wrapped
   * method that takes a wider type can be given one of another class.
   */
  public byte @Nullable [] tryEncode(@Nullable K key) {
    KeyComparison<K> column = comparison;
    return column == null ? null : tryEncode(key, column);
  }

  private byte @Nullable [] tryEncode(@Nullable K key, @Nullable KeyComparison<K> column) {
    try {
      return key == null ? null : encode(key, column);
    } catch (IllegalArgumentException | ClassCastException refused) {
      return null;
    }
  }

  /** As {@link #tryEncode}, for a key that a feed has reported. */
  byte @Nullable [] tryEncodeReported(@Nullable K key) {
    return key == null ? null : tryEncode(key, comparisonFor(key));
  }

  /** Encodes a key of a write, without the other forms in which the backend may store it. */
  byte[] encodeAsGiven(K key) {
    return encode(key, comparisonFor(key));
  }

  /**
   * Gives the sink each key that a write may leave in the backend, or null for one that is unknown.
   * The key as it is given always counts, as the column may have been widened since it was checked.
   */
  public void encodeWritten(K key, Consumer<byte @Nullable []> sink) {
    encodeWritten(key, comparisonFor(key), sink);
  }

  private void encodeWritten(
      K key, @Nullable KeyComparison<K> column, Consumer<byte @Nullable []> sink) {
    sink.accept(encode(key, column));
    Function<K, @Nullable K> stored = column == null ? null : column.stored();
    K typed = ofKeyType(key);
    K fitted = stored == null ? typed : stored.apply(typed);
    if (!typed.equals(fitted)) {
      sink.accept(fitted == null ? null : encode(fitted, column));
    }
  }

  /** Returns the comparison, or else remembers the key until there is one. */
  private @Nullable KeyComparison<K> comparisonFor(K key) {
    requireNonNull(key, "A key cannot be null");
    KeyComparison<K> column = comparison;
    if (column != null) {
      return column;
    }
    synchronized (this) {
      if (comparison == null && earlyKeys.size() < MAX_EARLY_KEYS) {
        if (tryEncode(key, null) != null) {
          earlyKeys.add(key);
        }
      } else if (comparison == null) {
        lostEarlyKeys = true;
      }
      return comparison;
    }
  }

  /**
   * Takes the column's comparison as it is now. The first time, gives {@code keep} the new bytes of
   * the keys that were written before.
   *
   * @throws GateException if keys that the gate holds would no longer be found
   */
  public synchronized void learn(KeyComparison<K> column, Consumer<byte[]> keep) {
    KeyComparison<K> known = comparison;
    if (known != null && !known.name().equals(column.name())) {
      throw new GateException(
          "The column now compares its keys in another way; restart, or close the gate and build a new one");
    }
    if (known == null && !column.isPlain()) {
      List<byte @Nullable []> early = new ArrayList<>();
      earlyKeys.forEach(key -> encodeWritten(key, column, early::add));
      for (byte[] bytes : early) {
        if (bytes == null || lostEarlyKeys) {
          throw new GateException(
              "The keys that were written before the column could be checked are not all known;"
                  + " close the gate and build a new one");
        }
        keep.accept(bytes);
      }
    }
    comparison = column;
    earlyKeys = List.of();
  }

  /** Returns whether the user's settings alone give two keys the same bytes. */
  public boolean equates(K one, K other) {
    return Arrays.equals(encode(one, null), encode(other, null));
  }
}
