package io.bloomgate.dao;

import io.bloomgate.internal.ReadCache;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A gate's cache as its writes see it. With a size of zero, every method does nothing. */
final class ValueCache {
  private static final long DOUBTFUL_BYTES = 128 << 10;

  /**
   * One answer. Its slot belongs to the normalized key, so that a write to any spelling empties it.
   *
   * @param owner the lookup that loaded it, as two lookups may give one key different values
   * @param spelling the key as it was asked for, which the backend may tell from its equals
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Answer(Object owner, byte[] spelling, @Nullable Object value, int bytes) {}

  private final @Nullable ReadCache<Answer> answers;

  /** The keys of failed writes, which may yet land at any time. */
  private final LazyFilter doubtful = new LazyFilter(DOUBTFUL_BYTES);

  private final AtomicInteger bypasses = new AtomicInteger();

  ValueCache(long maxBytes) {
    answers = maxBytes == 0 ? null : new ReadCache<>(maxBytes, Answer::bytes);
  }

  @Nullable ReadCache<Answer> answers() {
    return answers;
  }

  boolean isBypassed() {
    return bypasses.get() > 0;
  }

  boolean isDoubtful(long hash) {
    return doubtful.mightContain(hash);
  }

  /** Keeps readers away, without emptying the cache, from a write whose keys will become known. */
  void beginBypass() {
    bypasses.incrementAndGet();
  }

  void endBypass() {
    bypasses.decrementAndGet();
  }

  void beginWrite(byte[] key, long hash) {
    if (answers != null) {
      answers.beginWrite(key, hash);
    }
  }

  void endWrites(PendingKeys.Hold keys, boolean ended) {
    if (answers != null) {
      if (!ended) {
        keys.forEach(doubtful::add);
      }
      keys.forEach(answers::endWrite);
    }
  }

  void beginWriteToAll() {
    if (answers != null) {
      answers.beginWriteToAll();
    }
  }

  void endWriteToAll() {
    if (answers != null) {
      answers.endWriteToAll();
    }
  }

  void close() {
    if (answers != null) {
      answers.beginWriteToAll();
      answers.clear();
    }
  }
}
