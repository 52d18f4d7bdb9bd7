package io.bloomgate.dao;

import io.bloomgate.dao.Gate.Loader;
import io.bloomgate.dao.internal.gate.Absence;
import io.bloomgate.dao.internal.gate.Fence;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import io.bloomgate.dao.internal.gate.Lookup;
import io.bloomgate.dao.internal.gate.LookupPath;
import io.bloomgate.dao.internal.gate.ValueCache;
import io.bloomgate.dao.internal.gate.ValueCache.Answer;
import io.bloomgate.internal.cache.CacheEntry;
import io.bloomgate.internal.cache.ReadCache;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One way to load a value, behind a gate's filter and its cache. Thread-safe.
 *
 * <p>A key is cached from its second lookup on, and so is its absence. All callers get the same
 * object, which they must not change. Within {@link Gate#transaction}, the cache is bypassed.
 */
public final class CachedLookup<K, V, X extends Exception> {
  /** The JVM's bytes for an answer and its array, without their contents. */
  private static final int ANSWER_BYTES = 48;

  private final LookupPath<K> lookups;
  private final KeyEncoder<K> encoder;
  private final ValueCache cache;
  private final ReadCache<Answer> answers;
  private final Loader<? super K, ? extends @Nullable V, X> loader;
  private final ToIntFunction<? super V> weigher;
  private final Map<ByteBuffer, Load> loads = new ConcurrentHashMap<>();

  /** A call to the backend, which others may share until a write to its key begins. */
  private final class Load {
    final long state;
    final Thread thread = Thread.currentThread();
    final CountDownLatch done = new CountDownLatch(1);
    boolean succeeded;
    @Nullable V value;

    Load(long state) {
      this.state = state;
    }

    /** Returns whether there is a value. A failure may be the thread's own, so it is not shared. */
    boolean await() {
      try {
        done.await();
        return succeeded;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
  }

  /** A key of a batch that the cache did not answer. */
  private record Miss<K>(K key, Lookup lookup, long ticket) {}

  CachedLookup(
      LookupPath<K> lookups,
      KeyEncoder<K> encoder,
      ValueCache cache,
      ReadCache<Answer> answers,
      Loader<? super K, ? extends @Nullable V, X> loader,
      ToIntFunction<? super V> weigher) {
    this.lookups = lookups;
    this.encoder = encoder;
    this.cache = cache;
    this.answers = answers;
    this.loader = loader;
    this.weigher = weigher;
  }

  /** Returns the value, or null if there is none. Concurrent loads of one key share a call. */
  public @Nullable V get(K key) throws X {
    Lookup lookup = lookups.probe(key, Fence.WAITING);
    if (lookup == Lookup.SKIPPED) {
      return null;
    }
    if (!mayUseCache(lookup)) {
      return load(key, lookup);
    }
    Answer answer = cached(key, lookup);
    return answer != null ? hit(lookup, valueOf(answer)) : loadOrJoin(key, lookup);
  }

  /**
   * Returns the values of the keys that have one. Keys that neither the filter nor the cache can
   * answer go to {@code batchLoader} in one call. It must agree with this lookup's own loader.
   */
  public <Y extends Exception> Map<K, V> getAll(
      Collection<? extends K> keys, Loader<? super List<K>, ? extends Map<K, V>, Y> batchLoader)
      throws Y {
    LookupPath.Batch<K> batch = lookups.probeAll(keys, Fence.WAITING);
    Map<K, V> values = new LinkedHashMap<>();
    List<Miss<K>> misses = new ArrayList<>();
    for (int i = 0; i < batch.keys().size(); i++) {
      K key = batch.keys().get(i);
      Lookup lookup = batch.lookups().get(i);
      boolean cacheable = mayUseCache(lookup);
      Answer answer = cacheable ? cached(key, lookup) : null;
      if (answer == null) {
        misses.add(new Miss<>(key, lookup, cacheable ? ticket(lookup) : ReadCache.NO_TICKET));
        continue;
      }
      V value = hit(lookup, valueOf(answer));
      if (value != null) {
        values.put(key, value);
      }
    }
    if (!misses.isEmpty()) {
      Map<K, V> loaded = batchLoader.load(new ArrayList<>(misses.stream().map(Miss::key).toList()));
      rememberAll(misses, loaded);
      values.putAll(loaded);
    }
    return values;
  }

  private void rememberAll(List<Miss<K>> misses, Map<K, V> loaded) {
    // A backend that returns keys in its own spelling has not said which of ours are absent.
    boolean spelledAsAsked =
        misses.stream().map(Miss::key).distinct().filter(loaded::containsKey).count()
            == loaded.size();
    // Asked for two spellings of one key, it may also return just the one that it stores.
    Set<ByteBuffer> found =
        loaded.keySet().stream()
            .map(encoder::tryEncode)
            .filter(Objects::nonNull)
            .map(ByteBuffer::wrap)
            .collect(Collectors.toSet());
    for (Miss<K> miss : misses) {
      V value = loaded.get(miss.key);
      if (miss.ticket != ReadCache.NO_TICKET
          && (value != null
              || (spelledAsAsked && !found.contains(ByteBuffer.wrap(encoder.encode(miss.key)))))) {
        remember(miss.key, miss.lookup, miss.ticket, value);
      }
      lookups.answered(miss.lookup, Absence.isPresent(value));
    }
  }

  private @Nullable V load(K key, Lookup lookup) throws X {
    V value = loader.load(key);
    lookups.answered(lookup, Absence.isPresent(value));
    return value;
  }

  private boolean mayUseCache(Lookup lookup) {
    return lookups.mayUseCache(lookup) && !cache.isBypassed();
  }

  private @Nullable Answer cached(K key, Lookup lookup) {
    CacheEntry<Answer> entry = answers.get(encoder.encode(key), lookup.hash());
    Answer answer = entry == null ? null : entry.value();
    return answer != null
            && answer.owner() == this
            && Arrays.equals(answer.spelling(), encoder.codec().encode(key))
        ? answer
        : null;
  }

  @SuppressWarnings("unchecked") // This lookup owns the answer, so its loader made the value.
  private @Nullable V valueOf(Answer answer) {
    return (V) answer.value();
  }

  private @Nullable V hit(Lookup lookup, @Nullable V value) {
    lookups.answeredByCache(lookup, Absence.isPresent(value));
    return value;
  }

  /** Loads the key, or waits for a load that began since the last write to it. */
  private @Nullable V loadOrJoin(K key, Lookup lookup) throws X {
    long state = answers.state(lookup.hash());
    if (state == ReadCache.NO_TICKET || cache.isDoubtful(lookup.hash())) {
      return load(key, lookup);
    }
    ByteBuffer spelling = ByteBuffer.wrap(encoder.codec().encode(key).clone());
    Load mine = new Load(state);
    Load running =
        loads.merge(spelling, mine, (other, unused) -> other.state == state ? other : mine);
    if (running != mine && running.thread != mine.thread && running.await()) {
      return hit(lookup, running.value);
    }
    try {
      long ticket = ticket(lookup);
      V value = load(key, lookup);
      mine.value = value;
      mine.succeeded = true;
      remember(key, lookup, ticket, value);
      return value;
    } finally {
      loads.remove(spelling, mine);
      mine.done.countDown();
    }
  }

  private long ticket(Lookup lookup) {
    long ticket = answers.ticket(lookup.hash());
    // The ticket is taken first. A failed write marks its keys as doubtful before it ends, and only
    // its end lets tickets be given again, so a ticket for such a key is always followed by the
    // mark.
    return cache.isDoubtful(lookup.hash()) ? ReadCache.NO_TICKET : ticket;
  }

  private void remember(K key, Lookup lookup, long ticket, @Nullable V value) {
    if (ticket == ReadCache.NO_TICKET) {
      return;
    }
    int valueBytes = value == null ? 0 : weigher.applyAsInt(value);
    if (valueBytes < 0) {
      throw new IllegalArgumentException("The weigher gave a negative size: " + valueBytes);
    }
    byte[] spelling = encoder.codec().encode(key).clone();
    int bytes =
        (int) Math.min(Integer.MAX_VALUE, (long) valueBytes + spelling.length + ANSWER_BYTES);
    answers.put(
        encoder.encode(key), lookup.hash(), ticket, new Answer(this, spelling, value, bytes));
  }
}
