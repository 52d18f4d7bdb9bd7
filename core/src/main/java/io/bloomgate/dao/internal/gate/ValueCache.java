package io.bloomgate.dao.internal.gate;

import io.bloomgate.internal.cache.ReadCache;
import io.bloomgate.internal.upkeep.KeptKeys;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A gate's cache as its writes see it. With a size of zero, every method does nothing. */
public final class ValueCache {

  /**
   * One answer. Its slot belongs to the normalized key, so that a write to any spelling empties it.
   *
   * @param owner the lookup that loaded it, as two lookups may give one key different values
   * @param spelling the key as it was asked for, which the backend may tell from its equals
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Answer(Object owner, byte[] spelling, @Nullable Object value, int bytes) {}

  private final @Nullable ReadCache<Answer> answers;

  /** With a cache, these are the keys of failed writes, which may yet land at any time. */
  private final KeptKeys doubtful;

  private volatile boolean disabled;

  private final AtomicInteger bypasses = new AtomicInteger();

  ValueCache(long maxBytes, KeptKeys doubtful) {
    this.doubtful = doubtful;
    answers = maxBytes == 0 ? null : new ReadCache<>(maxBytes, Answer::bytes);
  }

  public @Nullable ReadCache<Answer> answers() {
    return answers;
  }

  public boolean isBypassed() {
    return disabled || bypasses.get() > 0;
  }

  public boolean isDoubtful(long hash) {
    return doubtful.mightContain(hash);
  }

  /** Keeps readers away, without emptying the cache, from a write whose keys will become known. */
  public void beginBypass() {
    bypasses.incrementAndGet();
  }

  public void endBypass() {
    bypasses.decrementAndGet();
  }

  void beginWrite(byte[] key, long hash) {
    if (answers != null) {
      answers.beginWrite(key, hash);
    }
  }

  void endWrites(PendingKeys.WriteKeys keys) {
    if (answers != null) {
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

  /** Keeps readers away for good. */
  void disable() {
    disabled = true;
  }

  void close() {
    disable();
    if (answers != null) {
      answers.beginWriteToAll();
      answers.close();
    }
  }
}
