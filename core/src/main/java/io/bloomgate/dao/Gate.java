package io.bloomgate.dao;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.dao.internal.gate.Absence;
import io.bloomgate.dao.internal.gate.Fence;
import io.bloomgate.dao.internal.gate.GateLifecycle;
import io.bloomgate.dao.internal.gate.GateSettings;
import io.bloomgate.dao.internal.gate.KeyEncoder;
import io.bloomgate.dao.internal.gate.Lookup;
import io.bloomgate.dao.internal.gate.LookupPath;
import io.bloomgate.dao.internal.gate.ValueCache;
import io.bloomgate.dao.internal.gate.WritePath;
import io.bloomgate.internal.cache.ReadCache;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter in front of a DAO, which answers lookups of absent keys without calling it.
 *
 * <pre>{@code
 * try (Gate<Long> gate = Gate.builder(Codec.int64()).keys(dao::forEachId).soleWriter().build()) {
 *   User user = gate.get(id, dao::find);
 *   gate.write(id, () -> dao.insert(user));
 * }
 * }</pre>
 *
 * <p>Thread-safe. Callbacks run on the calling thread, under no lock, and what they throw reaches
 * the caller as it is. When in doubt the gate asks the backend: until its first scan is done, while
 * scans fail, and after {@link #close}.
 *
 * <p>A write may be a part of a transaction that is still open. One that returns a {@code
 * CompletionStage} lasts until that completes.
 */
public final class Gate<K> implements AutoCloseable {

  /** Asks the backend for a key, or for several. */
  @FunctionalInterface
  public interface Loader<K, V extends @Nullable Object, X extends Exception> {
    V load(K key) throws X;
  }

  /** A write that has a result. */
  @FunctionalInterface
  public interface Call<T extends @Nullable Object, X extends Throwable> {
    T call() throws X;
  }

  /** A write that has no result. */
  @FunctionalInterface
  public interface Action<X extends Exception> {
    void run() throws X;
  }

  private final String name;
  private final KeyEncoder<K> encoder;
  private final GateLifecycle<K> lifecycle;
  private final LookupPath<K> lookups;
  private final WritePath<K> writes;

  Gate(GateSettings<K> settings, KeyEncoder<K> encoder, UpkeepEnvironment environment) {
    this.name = settings.name();
    this.encoder = encoder;
    this.lifecycle = new GateLifecycle<>(settings, encoder, environment);
    this.lookups = lifecycle.lookups();
    this.writes = lifecycle.writes();
    lifecycle.start();
  }

  /** Returns a builder for a gate whose keys {@code codec} can encode. */
  public static <K> GateBuilder<K> builder(Codec<K> codec) {
    return new GateBuilder<>(codec);
  }

  /** Returns what the loader does, or null without calling it if the key is surely absent. */
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public <V, X extends Exception> @Nullable V get(
      K key, Loader<? super K, ? extends @Nullable V, X> loader) throws X {
    return lookUp(key, loader, null, Absence::isPresent);
  }

  /** As {@link #get}, for a loader that returns an {@code Optional}. */
  public <V, X extends Exception> Optional<V> find(K key, Loader<? super K, Optional<V>, X> loader)
      throws X {
    return lookUp(key, loader, Optional.empty(), Absence::isPresent);
  }

  /** As {@link #get}, for a loader that says whether the key exists. */
  public <X extends Exception> boolean contains(K key, Loader<? super K, Boolean, X> exists)
      throws X {
    return lookUp(key, exists, false, Boolean.TRUE::equals);
  }

  private <V extends @Nullable Object, X extends Exception> V lookUp(
      K key, Loader<? super K, ? extends V, X> loader, V absent, Predicate<V> isPresent) throws X {
    Lookup lookup = lookups.probe(key, Fence.WAITING);
    if (lookup == Lookup.SKIPPED) {
      return absent;
    }
    V value = loader.load(key);
    lookups.answered(lookup, isPresent.test(value));
    return value;
  }

  /**
   * Calls the loader once with the keys that may exist, in their order, and returns its map of
   * those that do. If none may, returns an empty map without a call.
   */
  public <V, X extends Exception> Map<K, V> getAll(
      Collection<? extends K> keys, Loader<? super List<K>, ? extends Map<K, V>, X> loader)
      throws X {
    LookupPath.Batch<K> batch = lookups.probeAll(keys, Fence.WAITING);
    if (batch.keys().isEmpty()) {
      return new LinkedHashMap<>();
    }
    Map<K, V> values = loader.load(batch.keys());
    lookups.answered(batch, Absence.presentKeys(values));
    return values;
  }

  /** As {@link #getAll}, for a loader that returns a list with nothing for an absent key. */
  public <V, X extends Exception> List<V> findAll(
      Collection<? extends K> keys,
      Loader<? super List<K>, ? extends List<V>, X> loader,
      Function<? super V, ? extends K> keyOf)
      throws X {
    LookupPath.Batch<K> batch = lookups.probeAll(keys, Fence.WAITING);
    if (batch.keys().isEmpty()) {
      return new ArrayList<>();
    }
    List<V> values = loader.load(batch.keys());
    lookups.answered(batch, values.stream().map(keyOf).toList());
    return values;
  }

  /** As {@link #get}, without blocking. Returns the loader's own future, or a completed one. */
  @SuppressWarnings("NullAway") // The future's value is null for an absent key.
  public <V extends @Nullable Object> CompletableFuture<V> getAsync(
      K key, Function<? super K, ? extends CompletableFuture<V>> loader) {
    return loadAsync(key, loader, null);
  }

  /** As {@link #find}, without blocking. */
  public <V> CompletableFuture<Optional<V>> findAsync(
      K key, Function<? super K, ? extends CompletableFuture<Optional<V>>> loader) {
    return loadAsync(key, loader, Optional.empty());
  }

  private <V extends @Nullable Object> CompletableFuture<V> loadAsync(
      K key, Function<? super K, ? extends CompletableFuture<V>> loader, V absent) {
    Lookup lookup = lookups.probe(key, Fence.INSTANT);
    if (lookup == Lookup.SKIPPED) {
      return completedFuture(absent);
    }
    CompletableFuture<V> future = loader.apply(key);
    lookups.answeredLater(lookup, future, Absence::isPresent);
    return future;
  }

  /** As {@link #getAll}, without blocking. */
  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the future.
  public <V> CompletableFuture<Map<K, V>> getAllAsync(
      Collection<? extends K> keys,
      Function<? super List<K>, ? extends CompletableFuture<Map<K, V>>> loader) {
    LookupPath.Batch<K> batch = lookups.probeAll(keys, Fence.INSTANT);
    if (batch.keys().isEmpty()) {
      return completedFuture(new LinkedHashMap<>());
    }
    CompletableFuture<Map<K, V>> future = loader.apply(batch.keys());
    future.thenAccept(values -> lookups.answered(batch, Absence.presentKeys(values)));
    return future;
  }

  /**
   * Returns a lookup that also uses the cache. Make it once and keep it.
   *
   * @param loader returns null for an absent key
   * @param weigher estimates the bytes of a value
   * @throws IllegalStateException unless the gate was built with {@link GateBuilder#cacheBytes}
   */
  public <V, X extends Exception> CachedLookup<K, V, X> cached(
      Loader<? super K, ? extends @Nullable V, X> loader, ToIntFunction<? super V> weigher) {
    ReadCache<ValueCache.Answer> answers = lifecycle.cache().answers();
    if (answers == null) {
      throw new IllegalStateException(name + " has no cache: build it with cacheBytes(...)");
    }
    return new CachedLookup<>(
        lookups,
        encoder,
        lifecycle.cache(),
        answers,
        requireNonNull(loader, "The loader cannot be null"),
        requireNonNull(weigher, "The weigher cannot be null"));
  }

  /**
   * Runs an insert or update of one key. For an update of the key itself, see {@link #changeKey}.
   */
  public <T extends @Nullable Object, X extends Exception> T write(K key, Call<T, X> write)
      throws X {
    return writes.changing(List.of(), singletonList(key), write::call);
  }

  /** As {@link #write(Object, Call)}, with no result. */
  public <X extends Exception> void write(K key, Action<X> write) throws X {
    writes.changing(List.of(), singletonList(key), asCall(write));
  }

  /** Runs a write of several keys. */
  public <T extends @Nullable Object, X extends Exception> T writeAll(
      Collection<? extends K> keys, Call<T, X> write) throws X {
    return writes.changing(List.of(), keys, write::call);
  }

  /** As {@link #writeAll(Collection, Call)}, with no result. */
  public <X extends Exception> void writeAll(Collection<? extends K> keys, Action<X> write)
      throws X {
    writes.changing(List.of(), keys, asCall(write));
  }

  /** Runs an update that takes one key from a row and gives it another. */
  public <T extends @Nullable Object, X extends Exception> T changeKey(
      K oldKey, K newKey, Call<T, X> update) throws X {
    return writes.changing(singletonList(oldKey), singletonList(newKey), update::call);
  }

  /** As {@link #changeKey(Object, Object, Call)}, with no result. */
  public <X extends Exception> void changeKey(K oldKey, K newKey, Action<X> update) throws X {
    writes.changing(singletonList(oldKey), singletonList(newKey), asCall(update));
  }

  /**
   * Runs a write whose key the backend chooses, and reads the key from its result. Lookups pass
   * through meanwhile. If it throws or gives no key, it counts as a write of unknown keys.
   */
  public <T extends @Nullable Object, X extends Exception> T writeGenerated(
      Call<T, X> write, Function<? super T, ? extends K> keyOf) throws X {
    requireNonNull(keyOf, "The function that reads the key cannot be null");
    return writes.generating(write::call, result -> singletonList(keyOf.apply(result)));
  }

  /** As {@link #writeGenerated}, for any number of keys. */
  public <T extends @Nullable Object, X extends Exception> T writeAllGenerated(
      Call<T, X> write, Function<? super T, ? extends Collection<? extends K>> keysOf) throws X {
    return writes.generating(
        write::call, requireNonNull(keysOf, "The function that reads the keys cannot be null"));
  }

  /**
   * Runs a write that may add any keys. Lookups pass through until it has ended and a new scan, or
   * the feed, has found them. The gate sees that end only under {@link GateBuilder#autoCommit} or
   * within {@link #transaction}; otherwise it passes everything through from then on.
   */
  public <T extends @Nullable Object, X extends Exception> T writeUnknownKeys(Call<T, X> write)
      throws X {
    return writes.addingUnknown(write::call);
  }

  /** As {@link #writeUnknownKeys(Call)}, with no result. */
  public <X extends Exception> void writeUnknownKeys(Action<X> write) throws X {
    writes.addingUnknown(asCall(write));
  }

  /**
   * Runs a delete. Under {@link GateBuilder#autoCommit} a later rebuild drops the key. Otherwise it
   * stays in the filter, since a transaction that the gate cannot see may still see the row.
   */
  public <T extends @Nullable Object, X extends Exception> T delete(K key, Call<T, X> delete)
      throws X {
    return writes.changing(singletonList(key), List.of(), delete::call);
  }

  /** As {@link #delete(Object, Call)}, with no result. */
  public <X extends Exception> void delete(K key, Action<X> delete) throws X {
    writes.changing(singletonList(key), List.of(), asCall(delete));
  }

  /** Runs a delete of several keys. */
  public <T extends @Nullable Object, X extends Exception> T deleteAll(
      Collection<? extends K> keys, Call<T, X> delete) throws X {
    return writes.changing(keys, List.of(), delete::call);
  }

  /** As {@link #deleteAll(Collection, Call)}, with no result. */
  public <X extends Exception> void deleteAll(Collection<? extends K> keys, Action<X> delete)
      throws X {
    writes.changing(keys, List.of(), asCall(delete));
  }

  private static <X extends Exception> WritePath.BackendCall<Boolean, X> asCall(Action<X> action) {
    return () -> {
      action.run();
      return true;
    };
  }

  /**
   * Marks this thread as being in a transaction. Call it before the first statement, and close it
   * after the commit or rollback. Writes in between last until then. Lookups in between bypass the
   * cache, and any filter that is newer than the mark. Nested marks end with the last to close.
   */
  public Transaction transaction() {
    return writes.marks().mark(Transaction::new);
  }

  /** Begins a write whose keys are told one by one, and which lasts until it is closed. */
  public OpenWrite<K> beginWrite() {
    return new OpenWrite<>(writes.newWrite(), encoder);
  }

  /**
   * Returns whether the filter would let the key through now. Only a hint: it counts no lookup and
   * asks no feed, so false does not prove that the key is absent.
   */
  public boolean mightContain(K key) {
    return !lookups.seemsAbsent(key);
  }

  /** Starts to wrap a DAO in its own interface, so that its callers need not know of the gate. */
  public <D> DaoWrapper<K, D> wrap(Class<D> type, D dao) {
    return new DaoWrapper<>(lookups, writes, encoder.codec(), type, dao);
  }

  /**
   * Drops the cache, and passes lookups through until a new scan is done. Call it once writes that
   * bypassed the gate have committed. A gate that has found a mismatch then filters again.
   */
  public void rescan() {
    lifecycle.rescan();
  }

  /**
   * Waits for the change feed to start, and for the upkeep that is due now.
   *
   * @throws GateException if a scan fails, the feed is lost, or the thread is interrupted
   * @throws IllegalStateException if the gate is closed
   */
  public void awaitFilters() {
    writes.marks().catchUp();
    lifecycle.await();
  }

  /** As {@link #awaitFilters()}, but waits through failures. Returns false on a time-out. */
  public boolean awaitFilters(Duration timeout) {
    writes.marks().catchUp();
    return lifecycle.await(timeout);
  }

  /** Returns why lookups pass through now, or nothing if they are filtered. */
  public Optional<String> whyPassingThrough() {
    return Optional.ofNullable(lifecycle.segments().whyPassingThrough());
  }

  /**
   * Returns the counts so far. A checked "absent" counts as passed through, or in shadow mode as
   * skipped. A load that is shared with another thread counts as a cache hit.
   */
  public GateStats stats() {
    return lifecycle.segments().stats();
  }

  /** Returns what checking "absent" answers against the backend has shown so far. */
  public Checks checks() {
    return lifecycle.checks();
  }

  /** Stops the upkeep and the feed, without waiting for a scan. Later calls reach the backend. */
  @Override
  public void close() {
    lifecycle.close();
  }
}
