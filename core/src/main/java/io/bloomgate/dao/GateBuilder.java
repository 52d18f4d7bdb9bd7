package io.bloomgate.dao;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.CompositeCodec;
import io.bloomgate.dao.internal.gate.Backend;
import io.bloomgate.dao.internal.gate.GateSettings;
import io.bloomgate.dao.internal.gate.KeyComparison;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import io.bloomgate.dao.internal.gate.PendingKeys;
import io.bloomgate.dao.internal.gate.TextParts;
import io.bloomgate.dao.internal.jdbc.SqlErrors;
import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link Gate}. It needs {@link #keys}, and either {@link #soleWriter} or {@link
 * #changes}. Not thread-safe.
 */
public final class GateBuilder<K> {
  private static final double MIN_RATE = 1e-6;
  private static final double MAX_RATE = 0.5;

  private final Codec<K> codec;
  private @Nullable KeyScan<K> keys;
  private @Nullable UnaryOperator<K> normalizer;
  private @Nullable TextParts<K> textParts;
  private boolean equalityChosen;
  private boolean soleWriter;

  private String name = "gate";
  private @Nullable ChangeFeed<K> feed;
  private boolean autoCommit;
  private @Nullable TransactionSource transactions;
  private Predicate<? super Throwable> wroteNothing = failure -> false;
  private @Nullable Duration failedWritesEndWithin;
  private double rate = 0.001;
  private FilterBudget budget = FilterBudget.SHARED;
  private long cacheBytes;
  private int checksPerSecond = 4;
  private boolean shadow;

  GateBuilder(Codec<K> codec) {
    this.codec = requireNonNull(codec, "The codec cannot be null");
  }

  /** Says how to list the backend's keys. The gate does so at the start, and for each rebuild. */
  public GateBuilder<K> keys(KeyScan<K> keys) {
    this.keys = requireNonNull(keys, "The key scan cannot be null");
    return this;
  }

  /**
   * Declares that every write goes through this gate, and that no transaction is open as it is
   * built: there is no other instance, script, trigger or cascade that adds or changes a key.
   */
  public GateBuilder<K> soleWriter() {
    this.soleWriter = true;
    return this;
  }

  /** Learns the writes of others from a feed. The gate's own still go through {@code write}. */
  public GateBuilder<K> changes(ChangeFeed<K> feed) {
    this.feed = requireNonNull(feed, "The change feed cannot be null");
    return this;
  }

  /**
   * Declares that outside {@link Gate#transaction}, each read or write is a transaction of its own,
   * which has ended when the call returns. The gate can then forget written keys at once, drop
   * deleted ones, recover from writes of unknown keys, and cache.
   */
  public GateBuilder<K> autoCommit() {
    this.autoCommit = true;
    return this;
  }

  /**
   * Learns of a framework's transactions, each of which then counts as if it had been {@linkplain
   * Gate#transaction marked}. {@link #autoCommit} still says what holds outside them.
   */
  public GateBuilder<K> transactions(TransactionSource source) {
    this.transactions = requireNonNull(source, "The transaction source cannot be null");
    return this;
  }

  /**
   * Names the failures after which a write has changed nothing, such as a violated constraint in a
   * single statement. After any other, the gate assumes that the write may have landed.
   */
  public GateBuilder<K> nothingWrittenOn(Predicate<? super Throwable> failure) {
    this.wroteNothing = requireNonNull(failure, "The test for failures cannot be null");
    return this;
  }

  /**
   * Declares that a write which has failed without an answer, as in a time-out, has committed or
   * been dropped this long after the failure. Choose well above the backend's own limits on a
   * statement. Without this, such a write may land at any time: its keys are kept for good, and if
   * they are generated or unknown, a sole writer's gate passes everything through from then on.
   */
  public GateBuilder<K> failedWritesEndWithin(Duration limit) {
    requireNonNull(limit, "The limit cannot be null");
    require(!limit.isNegative(), "The limit on failed writes cannot be negative: " + limit);
    this.failedWritesEndWithin = limit;
    return this;
  }

  /**
   * Maps keys that the backend treats as equal to one key. Mapping more keys together than that
   * only costs false positives. The backend still gets each key as it was given. Text keys need
   * this or {@link #exactKeys}, except from {@link JdbcKeys}, which asks the database how its
   * column compares. A composite key with a text part needs one of the two, or {@link
   * #textNormalizer}. The last of these calls counts.
   */
  public GateBuilder<K> normalizer(UnaryOperator<K> normalizer) {
    return chooseEquality(requireNonNull(normalizer, "The normalizer cannot be null"), null);
  }

  /**
   * As {@link #normalizer}, for each text part of a composite key. If the parts compare differently
   * from each other, the function must ignore all that any of them does.
   *
   * @throws IllegalStateException unless the codec is a record's or a tuple's with a text part
   */
  public GateBuilder<K> textNormalizer(UnaryOperator<String> normalizer) {
    requireNonNull(normalizer, "The normalizer cannot be null");
    if (!TextParts.areIn(codec)) {
      throw new IllegalStateException(
          "textNormalizer(...) is for a record or tuple with a text part; for any other key, call"
              + " normalizer(...)");
    }
    return chooseEquality(null, new TextParts<>((CompositeCodec<K>) codec, normalizer));
  }

  /** Declares that the backend treats keys as equal only if their bytes are: no normalizer. */
  public GateBuilder<K> exactKeys() {
    return chooseEquality(null, null);
  }

  private GateBuilder<K> chooseEquality(
      @Nullable UnaryOperator<K> normalizer, @Nullable TextParts<K> textParts) {
    this.normalizer = normalizer;
    this.textParts = textParts;
    this.equalityChosen = true;
    return this;
  }

  /** Sets the share of absent lookups that a full filter lets through. The default is 0.001. */
  public GateBuilder<K> falsePositiveRate(double rate) {
    require(
        rate >= MIN_RATE && rate <= MAX_RATE,
        "The false-positive rate must be from 0.000001 to 0.5, but is " + rate);
    this.rate = rate;
    return this;
  }

  /** Limits the filter's memory. By default all gates and stores share a quarter of the heap. */
  public GateBuilder<K> filterBudgetBytes(long bytes) {
    require(bytes >= 0, "The filter budget cannot be negative: " + bytes);
    this.budget = new FilterBudget(bytes);
    return this;
  }

  /**
   * Gives memory to {@link Gate#cached}. Needs {@link #soleWriter} and {@link #autoCommit}, and
   * that updates and deletes go through the gate too. The default is 0: no cache.
   */
  public GateBuilder<K> cacheBytes(long bytes) {
    require(bytes >= 0, "The cache size cannot be negative: " + bytes);
    this.cacheBytes = bytes;
    return this;
  }

  /**
   * Sets how many "absent" answers a second a sole writer checks against the backend, and never
   * more than one in 100. The default is 4; 0 checks none.
   */
  public GateBuilder<K> checksPerSecond(int checks) {
    require(checks >= 0, "The checks per second cannot be negative: " + checks);
    this.checksPerSecond = checks;
    return this;
  }

  /**
   * With true, the backend answers every lookup. {@link Gate#stats} counts as skipped what would
   * have been, and {@link Gate#checks} has the time that would have saved and any wrong answers.
   */
  public GateBuilder<K> shadow(boolean shadow) {
    this.shadow = shadow;
    return this;
  }

  /** Sets what log messages and exceptions call the gate. */
  public GateBuilder<K> name(String name) {
    this.name = requireNonNull(name, "The name cannot be null");
    return this;
  }

  /**
   * Returns a gate, which passes everything through until its first scan is done.
   *
   * @throws IllegalStateException if a setting is missing or contradicts another
   * @throws GateException if {@link JdbcKeys} finds that its column cannot be gated safely
   */
  public Gate<K> build() {
    return build(UpkeepEnvironment.dedicated(), PendingKeys.DEFAULT_LIMIT);
  }

  Gate<K> build(UpkeepEnvironment environment, int transactionKeyLimit) {
    if (keys == null) {
      throw new IllegalStateException("Say how to list the backend's keys: call keys(...)");
    }
    if (soleWriter == (feed != null)) {
      throw new IllegalStateException(
          "Say how the gate learns of writes: call either soleWriter() or changes(feed)");
    }
    if (cacheBytes > 0 && !(soleWriter && autoCommit)) {
      throw new IllegalStateException(
          "A cache needs soleWriter() and autoCommit(), as it must see each write and its end");
    }
    if (!equalityChosen && codec.equals(Codec.utf8()) && !(keys instanceof JdbcKeys)) {
      throw new IllegalStateException(
          "Say how the backend compares text: call exactKeys() if byte for byte, or else"
              + " normalizer(...) with a function that ignores all that it does. For a column of a"
              + " table, JdbcKeys.utf8(...) asks the database");
    }
    if (!equalityChosen && TextParts.areIn(codec)) {
      throw new IllegalStateException(
          "Say how the backend compares the text in "
              + codec
              + ": call exactKeys() if byte for byte, or else"
              + " textNormalizer(...) with a function that ignores all that it does. If the parts"
              + " compare differently, normalizer(...) takes a function of the whole key");
    }
    KeyEncoder<K> encoder =
        new KeyEncoder<>(
            codec,
            equalityChosen ? normalizer : defaultNormalizer(),
            textParts,
            equalityChosen,
            keys instanceof JdbcKeys ? null : KeyComparison.plain());
    GateSettings<K> settings =
        new GateSettings<>(
            name,
            backendOf(keys),
            feed,
            autoCommit,
            transactions,
            wroteNothing,
            // Whatever lists the keys, the writes may well go through JDBC.
            SqlErrors::isServersAnswer,
            failedWritesEndWithin,
            rate,
            budget,
            cacheBytes,
            checksPerSecond,
            shadow,
            transactionKeyLimit);
    return new Gate<>(settings, encoder, environment);
  }

  private static <K> Backend.Factory<K> backendOf(KeyScan<K> keys) {
    return keys instanceof JdbcKeys<K> jdbc
        ? jdbc.keys.backend()
        : (encoder, segments, cache, executor) -> keys::forEach;
  }

  @SuppressWarnings("unchecked") // K is String if the codec is the one for text.
  private @Nullable UnaryOperator<K> defaultNormalizer() {
    UnaryOperator<String> fold = TextKeys::fold;
    return codec.equals(Codec.utf8()) ? (UnaryOperator<K>) fold : null;
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
