package io.bloomgate.dao;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.internal.KeptKeys;
import io.bloomgate.internal.KeySource;
import io.bloomgate.internal.ReadCache;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.UpkeepThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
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
  static final System.Logger LOG = System.getLogger("io.bloomgate");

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
  private final ScheduledExecutorService executor = UpkeepThreads.dedicated();
  private final Segments segments;
  private final ValueCache cache;
  private final Scans<K> scans;
  private final Audit audit;
  private final @Nullable FeedLink<K> feed;
  private final @Nullable JdbcScan<K> jdbc;
  private final boolean autoCommit;
  private final boolean shadow;
  private final AtomicBoolean closed = new AtomicBoolean();
  final Writes<K> writes;
  final Lookups<K> lookups;

  Gate(GateBuilder<K> settings, KeyScan<K> keys, KeyEncoder<K> encoder) {
    this.name = settings.name;
    this.shadow = settings.shadow;
    this.autoCommit = settings.autoCommit;
    this.encoder = encoder;
    this.segments =
        Segments.create(
            new Segments.Config(
                name,
                (from, to, sink) -> scan(sink),
                Segments.NEVER_SPLIT,
                settings.rate,
                settings.budget,
                executor,
                settings.steps));
    PendingKeys pending = new PendingKeys(settings.pendingLimit);
    this.cache = new ValueCache(settings.cacheBytes, segments.kept());
    this.jdbc =
        keys instanceof JdbcKeys<K> column
            ? new JdbcScan<>(column, encoder, segments, executor, cache)
            : null;
    this.scans = new Scans<>(name, jdbc == null ? keys : jdbc, encoder, segments, pending);
    this.feed =
        settings.feed == null ? null : new FeedLink<>(name, encoder, segments, this::keysMayLeave);
    this.audit =
        new Audit(name, segments, cache, feed == null ? settings.checksPerSecond : 0, shadow);
    this.writes = new Writes<>(settings, encoder, segments, pending, cache, this::findUnknownKeys);
    this.lookups = new Lookups<>(encoder, segments, writes.transactions, audit, feed, shadow);
  }

  /** Returns a builder for a gate whose keys {@code codec} can encode. */
  public static <K> GateBuilder<K> builder(Codec<K> codec) {
    return new GateBuilder<>(codec);
  }

  Gate<K> start(@Nullable ChangeFeed<K> changes) {
    if (shadow) {
      cache.beginBypass();
    }
    try {
      if (jdbc != null) {
        jdbc.refuseIfUnsafe();
      }
      if (feed == null || changes == null) {
        segments.start();
      } else {
        feed.subscribe(changes);
      }
      return this;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Returns whether a key that a scan no longer sees may leave the filter. An open transaction can
   * still see it, so the gate must know of them all, from their marks or from the database.
   */
  private boolean keysMayLeave() {
    return autoCommit || (jdbc != null && jdbc.listsOldSnapshots());
  }

  private void scan(KeySource.Sink sink) throws Exception {
    if (feed != null) {
      feed.beforeScan();
    }
    KeptKeys kept = segments.kept();
    try (KeptKeys.Load forGood = kept.load()) {
      do {
        scans.run(
            hash -> {
              if (keysMayLeave()) {
                return kept.mightContain(hash) || sink.acceptHash(hash);
              }
              forGood.add(hash);
              return !closed.get();
            });
      } while (!closed.get() && !forGood.finish());
    }
    if (jdbc != null && !autoCommit) {
      jdbc.outlastOldSnapshots();
    }
  }

  private void findUnknownKeys() {
    if (feed == null || !feed.catchUp()) {
      segments.invalidate();
    }
  }

  /** Returns what the loader does, or null without calling it if the key is surely absent. */
  public <V, X extends Exception> @Nullable V get(
      K key, Loader<? super K, ? extends @Nullable V, X> loader) throws X {
    Lookups<K>.Query query = lookups.admit(key, true);
    return query == null ? null : query.load(key, loader, Absence::isPresent);
  }

  /** As {@link #get}, for a loader that returns an {@code Optional}. */
  public <V, X extends Exception> Optional<V> find(K key, Loader<? super K, Optional<V>, X> loader)
      throws X {
    Lookups<K>.Query query = lookups.admit(key, true);
    return query == null ? Optional.empty() : query.load(key, loader, Absence::isPresent);
  }

  /** As {@link #get}, for a loader that says whether the key exists. */
  public <X extends Exception> boolean contains(K key, Loader<? super K, Boolean, X> exists)
      throws X {
    Lookups<K>.Query query = lookups.admit(key, true);
    return query != null && query.load(key, exists, Boolean.TRUE::equals);
  }

  /**
   * Calls the loader once with the keys that may exist, in their order, and returns its map of
   * those that do. If none may, returns an empty map without a call.
   */
  public <V, X extends Exception> Map<K, V> getAll(
      Collection<? extends K> keys, Loader<? super List<K>, ? extends Map<K, V>, X> loader)
      throws X {
    Lookups<K>.Batch batch = lookups.admitAll(keys, true);
    if (batch.keys.isEmpty()) {
      return new LinkedHashMap<>();
    }
    Map<K, V> values = loader.load(batch.keys);
    batch.answered(Absence.presentKeys(values));
    return values;
  }

  /** As {@link #getAll}, for a loader that returns a list with nothing for an absent key. */
  public <V, X extends Exception> List<V> findAll(
      Collection<? extends K> keys,
      Loader<? super List<K>, ? extends List<V>, X> loader,
      Function<? super V, ? extends K> keyOf)
      throws X {
    Lookups<K>.Batch batch = lookups.admitAll(keys, true);
    if (batch.keys.isEmpty()) {
      return new ArrayList<>();
    }
    List<V> values = loader.load(batch.keys);
    batch.answered(values.stream().map(keyOf).toList());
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
    Lookups<K>.Query query = lookups.admit(key, false);
    if (query == null) {
      return completedFuture(absent);
    }
    CompletableFuture<V> future = loader.apply(key);
    query.countWhenDone(future, Absence::isPresent);
    return future;
  }

  /** As {@link #getAll}, without blocking. */
  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the future.
  public <V> CompletableFuture<Map<K, V>> getAllAsync(
      Collection<? extends K> keys,
      Function<? super List<K>, ? extends CompletableFuture<Map<K, V>>> loader) {
    Lookups<K>.Batch batch = lookups.admitAll(keys, false);
    if (batch.keys.isEmpty()) {
      return completedFuture(new LinkedHashMap<>());
    }
    CompletableFuture<Map<K, V>> future = loader.apply(batch.keys);
    future.thenAccept(values -> batch.answered(Absence.presentKeys(values)));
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
    ReadCache<ValueCache.Answer> answers = cache.answers();
    if (answers == null) {
      throw new IllegalStateException(name + " has no cache: build it with cacheBytes(...)");
    }
    return new CachedLookup<>(
        lookups,
        encoder,
        cache,
        answers,
        requireNonNull(loader, "The loader cannot be null"),
        requireNonNull(weigher, "The weigher cannot be null"));
  }

  /**
   * Runs an insert or update of one key. For an update of the key itself, see {@link #changeKey}.
   */
  public <T extends @Nullable Object, X extends Exception> T write(K key, Call<T, X> write)
      throws X {
    return writes.adding(singletonList(key), write);
  }

  /** As {@link #write(Object, Call)}, with no result. */
  public <X extends Exception> void write(K key, Action<X> write) throws X {
    writes.adding(singletonList(key), asCall(write));
  }

  /** Runs a write of several keys. */
  public <T extends @Nullable Object, X extends Exception> T writeAll(
      Collection<? extends K> keys, Call<T, X> write) throws X {
    return writes.adding(keys, write);
  }

  /** As {@link #writeAll(Collection, Call)}, with no result. */
  public <X extends Exception> void writeAll(Collection<? extends K> keys, Action<X> write)
      throws X {
    writes.adding(keys, asCall(write));
  }

  /** Runs an update that takes one key from a row and gives it another. */
  public <T extends @Nullable Object, X extends Exception> T changeKey(
      K oldKey, K newKey, Call<T, X> update) throws X {
    return writes.changing(singletonList(oldKey), singletonList(newKey), update);
  }

  /** As {@link #changeKey(Object, Object, Call)}, with no result. */
  public <X extends Exception> void changeKey(K oldKey, K newKey, Action<X> update) throws X {
    changeKey(oldKey, newKey, asCall(update));
  }

  /**
   * Runs a write whose key the backend chooses, and reads the key from its result. Lookups pass
   * through meanwhile. If it throws or gives no key, it counts as a write of unknown keys.
   */
  public <T extends @Nullable Object, X extends Exception> T writeGenerated(
      Call<T, X> write, Function<? super T, ? extends K> keyOf) throws X {
    requireNonNull(keyOf, "The function that reads the key cannot be null");
    return writes.generating(write, result -> singletonList(keyOf.apply(result)));
  }

  /** As {@link #writeGenerated}, for any number of keys. */
  public <T extends @Nullable Object, X extends Exception> T writeAllGenerated(
      Call<T, X> write, Function<? super T, ? extends Collection<? extends K>> keysOf) throws X {
    return writes.generating(
        write, requireNonNull(keysOf, "The function that reads the keys cannot be null"));
  }

  /**
   * Runs a write that may add any keys. Lookups pass through until it has ended and a new scan, or
   * the feed, has found them. The gate sees that end only under {@link GateBuilder#autoCommit} or
   * within {@link #transaction}; otherwise it passes everything through from then on.
   */
  public <T extends @Nullable Object, X extends Exception> T writeUnknownKeys(Call<T, X> write)
      throws X {
    return writes.addingUnknown(write);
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
    return writes.deleting(singletonList(key), delete);
  }

  /** As {@link #delete(Object, Call)}, with no result. */
  public <X extends Exception> void delete(K key, Action<X> delete) throws X {
    writes.deleting(singletonList(key), asCall(delete));
  }

  /** Runs a delete of several keys. */
  public <T extends @Nullable Object, X extends Exception> T deleteAll(
      Collection<? extends K> keys, Call<T, X> delete) throws X {
    return writes.deleting(keys, delete);
  }

  /** As {@link #deleteAll(Collection, Call)}, with no result. */
  public <X extends Exception> void deleteAll(Collection<? extends K> keys, Action<X> delete)
      throws X {
    writes.deleting(keys, asCall(delete));
  }

  private static <X extends Exception> Call<Boolean, X> asCall(Action<X> action) {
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
    return writes.transactions.mark();
  }

  /** Begins a write whose keys are told one by one, and which lasts until it is closed. */
  public OpenWrite<K> beginWrite() {
    return new OpenWrite<>(writes, encoder);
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
    return new DaoWrapper<>(this, encoder.codec(), type, dao);
  }

  /**
   * Drops the cache, and passes lookups through until a new scan is done. Call it once writes that
   * bypassed the gate have committed. A gate that a mismatch has opened then filters again.
   */
  public void rescan() {
    cache.beginWriteToAll();
    audit.startOver();
    cache.endWriteToAll();
  }

  /**
   * Waits for the change feed to start, and for the upkeep that is due now.
   *
   * @throws GateException if a scan fails, the feed is lost, or the thread is interrupted
   * @throws IllegalStateException if the gate is closed
   */
  public void awaitFilters() {
    try {
      if (feed != null) {
        feed.await(Long.MAX_VALUE, true);
      }
      segments.await();
      scans.requireTrusted();
    } catch (ExecutionException e) {
      throw new GateException(name + ": the key scan failed: " + e.getCause(), e.getCause());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** As {@link #awaitFilters()}, but waits through failures. Returns false on a time-out. */
  public boolean awaitFilters(Duration timeout) {
    long start = System.nanoTime();
    long nanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    try {
      return (feed == null || feed.await(nanos, false))
          && segments.await(Duration.ofNanos(nanos - (System.nanoTime() - start)));
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private GateException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new GateException(name + ": interrupted while waiting for the filter", cause);
  }

  /** Returns why no filter judges lookups now, or nothing if one does. */
  public Optional<String> whyPassingThrough() {
    return Optional.ofNullable(segments.whyPassingThrough());
  }

  /**
   * Returns the counts so far. A checked "absent" counts as passed through, or in shadow mode as
   * skipped. A load that is shared with another thread counts as a cache hit.
   */
  public GateStats stats() {
    return segments.stats();
  }

  /** Returns what checking "absent" answers against the backend has shown so far. */
  public Checks checks() {
    return audit.checks();
  }

  /** Stops the upkeep and the feed, without waiting for a scan. Later calls reach the backend. */
  @Override
  public void close() {
    // First, as a scan that sees the gate closed ends early.
    segments.stopFiltering("the gate is closed");
    if (closed.compareAndSet(false, true)) {
      cache.close();
      writes.close();
      if (jdbc != null) {
        jdbc.close();
      }
      try {
        if (feed != null) {
          feed.close();
        }
      } finally {
        segments.close();
      }
    }
  }
}
