package io.bloomgate.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bloomgate.Codec;
import io.bloomgate.GateStats;
import io.bloomgate.PrefixShape;
import io.bloomgate.SegmentInfo;
import io.bloomgate.store.internal.ExpiringFamily;
import io.bloomgate.store.internal.KeyChange;
import io.bloomgate.store.internal.KeyChange.Kind;
import io.bloomgate.store.internal.StoreDatabase;
import io.bloomgate.store.internal.StoreFamily;
import io.bloomgate.store.internal.rocks.Durability;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One column family of a RocksDB database, behind Bloom filters and a cache.
 *
 * <pre>{@code
 * try (KeyValueStore<String, String> db =
 *     KeyValueStore.builder(path).open(Codec.utf8(), Codec.utf8())) {
 *   db.put("ada", "Lovelace");
 *   db.get("bob"); // null, nearly always without reaching RocksDB
 * }
 * }</pre>
 *
 * <p>Every method is thread-safe, and reads and writes of a key are linearizable. A write that has
 * returned survives the death of the process; a {@linkplain #synced synced} one survives power
 * loss, and an {@linkplain #unlogged unlogged} one neither. The caller may reuse its arrays as soon
 * as a call returns. Keys and values may be empty but not null. {@link StoreReader} has the reads
 * and the exceptions.
 */
public final class KeyValueStore<K, V> extends StoreReader<K, V> implements AutoCloseable {

  private final Durability durability;
  private final boolean ownsDatabase;

  KeyValueStore(
      StoreDatabase database,
      StoreFamily target,
      Codec<K> keys,
      Codec<V> values,
      Durability durability,
      boolean ownsDatabase) {
    super(database, target, keys, values, null);
    this.durability = durability;
    this.ownsDatabase = ownsDatabase;
    family.filters().suggest(keys.prefixShapes());
  }

  /** Opens, adopts or creates a store of byte arrays, with the default settings. */
  public static KeyValueStore<byte[], byte[]> open(Path directory) {
    return builder(directory).open();
  }

  /**
   * Returns a builder for the store in {@code directory}, and loads RocksDB's native library.
   *
   * @throws StoreException if that cannot be loaded, or is too old
   */
  public static StoreBuilder builder(Path directory) {
    return new StoreBuilder(directory);
  }

  /** Sets the key's value. */
  public void put(K key, V value) {
    target.write(target.change(Kind.PUT, encodeKey(key), encodeValue(value)), durability);
  }

  /** Sets the key's value if it has none, atomically. Returns whether it did. */
  public boolean putIfAbsent(K key, V value) {
    KeyChange put = target.change(Kind.PUT, encodeKey(key), encodeValue(value));
    return target.putIfAbsent(put, durability);
  }

  /**
   * Sets the values of the keys that have none, in one atomic write, and returns for each key
   * whether it did. Of equal keys, the first wins.
   *
   * @throws IllegalArgumentException if the lists differ in size
   */
  public boolean[] putAllIfAbsent(List<? extends K> keys, List<? extends V> values) {
    // Copies, as the lists may be linked, or concurrent ones whose sizes change.
    List<K> ownKeys = new ArrayList<>(requireNonNull(keys, "the list of keys is null"));
    List<V> ownValues = new ArrayList<>(requireNonNull(values, "the list of values is null"));
    if (ownKeys.size() != ownValues.size()) {
      throw new IllegalArgumentException(
          "There are " + ownKeys.size() + " keys, but " + ownValues.size() + " values");
    }
    List<KeyChange> puts = new ArrayList<>(ownKeys.size());
    for (int i = 0; i < ownKeys.size(); i++) {
      puts.add(target.change(Kind.PUT, encodeKey(ownKeys.get(i)), encodeValue(ownValues.get(i))));
    }
    return database.putAllIfAbsent(target, puts, durability);
  }

  /** Removes the key, if it is there. */
  public void delete(K key) {
    target.write(target.change(Kind.DELETE, encodeKey(key), KeyChange.NO_VALUE), durability);
  }

  /**
   * Gives an operand to the column family's merge operator.
   *
   * @throws StoreException if the family has none, or a built-in one that does not fit the codec
   */
  public void merge(K key, V operand) {
    target.write(target.change(Kind.MERGE, encodeKey(key), encodeOperand(operand)), durability);
  }

  byte[] encodeOperand(V operand) {
    if (target instanceof ExpiringFamily expiring) {
      throw expiring.refused("merge", "use compute instead");
    }
    byte[] bytes = encodeValue(operand);
    family.backend().requireMergeable(values, operand, bytes);
    return bytes;
  }

  /**
   * Replaces the key's value by the function's result, atomically, and returns that. Null stands
   * for absent, both ways. The function runs once, under a lock that some other keys share, so it
   * should be short. It may read the store but not write to it. If it throws, or returns a value
   * with the same encoded bytes as the old one, nothing is written.
   */
  public @Nullable V compute(
      K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
    requireNonNull(function, "function is null");
    AtomicReference<@Nullable V> result = new AtomicReference<>();
    update(
        key,
        old -> {
          // A copy, as the value may be this very array, and the function may change it.
          V value = function.apply(key, decode(old == null ? null : old.clone()));
          result.set(value);
          byte[] next = value == null ? null : encodeValue(value);
          return Arrays.equals(next, old) ? KeyChange.NO_VALUE : next;
        });
    return result.get();
  }

  byte @Nullable [] update(K key, UnaryOperator<byte @Nullable []> function) {
    return target.update(encodeKey(key), function, durability);
  }

  /**
   * Removes the keys with {@code from <= key < to} by their encoded bytes, atomically, where null
   * is no bound. This also empties the column family's cache.
   *
   * @throws IllegalArgumentException if {@code from} is above {@code to}
   */
  public void deleteRange(@Nullable K from, @Nullable K to) {
    write(batch().deleteRange(from, to));
  }

  /** Returns an empty batch, for {@link #write}. */
  public Batch<K, V> batch() {
    checkNotDropped();
    return new Batch<>(this, new ArrayList<>());
  }

  /** Applies a batch of this store atomically. */
  public void write(Batch<?, ?> batch) {
    requireNonNull(batch, "batch is null").writeTo(database(), durability);
  }

  /**
   * Adds entries that are in the order of a scan, atomically and past the WAL and memtable. They
   * replace entries with the same keys. Returns their number.
   *
   * @throws IllegalArgumentException if a key repeats or is out of order; nothing is loaded then
   */
  public long bulkLoad(Iterator<? extends Map.Entry<? extends K, ? extends V>> entries) {
    return target.<K, V>bulkLoad(
        requireNonNull(entries, "entries is null"), this::encodeKey, this::encodeValue);
  }

  /** Copies in files that RocksDB's {@code SstFileWriter} made, atomically. */
  public void ingest(List<Path> sstFiles) {
    target.ingest(List.copyOf(requireNonNull(sstFiles, "sstFiles is null")));
  }

  /** Returns a view of this column family whose writes are on disk before they return. */
  public KeyValueStore<K, V> synced() {
    return new KeyValueStore<>(database(), target, keys, values, Durability.SYNCED, false);
  }

  /**
   * Returns a view of this column family whose writes skip the WAL. A crash may lose them until
   * {@link #flush} or {@link #close} has returned. Its batches must keep to one column family. Of
   * this and {@link #synced}, the later call decides.
   */
  public KeyValueStore<K, V> unlogged() {
    return new KeyValueStore<>(database(), target, keys, values, Durability.UNLOGGED, false);
  }

  /** Makes the writes so far to all column families survive power loss, except unlogged ones. */
  public void syncWal() {
    database().syncWal();
  }

  /**
   * Returns a view of this column family as a map without nulls. Keys and values are compared by
   * their encoded bytes. {@code size} scans every key, and iterators are weakly consistent.
   */
  public ConcurrentMap<K, V> asMap() {
    checkNotDropped();
    return new MapView<>(this);
  }

  /**
   * Returns the names of the database's column families. In a name that is not UTF-8, each stray
   * byte appears as the character U+DC00 plus that byte.
   */
  public List<String> families() {

    return database().families().names();
  }

  /**
   * Returns a view of another column family, which has its own filters and statistics.
   *
   * @throws IllegalArgumentException if there is none of that name
   */
  public <K2, V2> KeyValueStore<K2, V2> family(String name, Codec<K2> keys, Codec<V2> values) {
    return new KeyValueStore<>(
        database,
        database().families().get(name, requireNonNull(values, "value codec is null")),
        keys,
        values,
        durability,
        false);
  }

  /** As {@link #family}, but creates the column family if there is none of that name. */
  public <K2, V2> KeyValueStore<K2, V2> createFamily(
      String name, Codec<K2> keys, Codec<V2> values) {
    requireNonNull(keys, "key codec is null");
    requireNonNull(values, "value codec is null");
    return new KeyValueStore<>(
        database, database().families().create(name, values), keys, values, durability, false);
  }

  /**
   * Removes a column family with all its entries, after the calls on it that are in progress. Its
   * open cursors go on, and keep its files until they are closed. Its views throw an {@link
   * IllegalStateException} from then on, in snapshots too, even if the name is used again.
   *
   * @throws IllegalArgumentException if there is none of that name
   * @throws StoreException if it is the default one
   */
  public void dropFamily(String name) {
    database().families().drop(name);
  }

  /** Returns the database, for a call on all of it, which a dropped family's view refuses too. */
  private StoreDatabase database() {
    checkNotDropped();
    return database;
  }

  /** Returns the store as it is now, for the caller to close. */
  public Snapshot<K, V> snapshot() {
    return new Snapshot<>(this, database().families().snapshot());
  }

  /**
   * Makes a copy of the whole database that opens with its filters ready. On the same file system
   * its data files are hard links. Writes may go on meanwhile.
   *
   * @param directory must not exist yet
   */
  public void checkpoint(Path directory) {
    database().families().checkpoint(requireNonNull(directory, "directory is null"));
  }

  /** Writes the memtables of all column families to disk, so every write so far is durable. */
  public void flush() {
    database().flush();
  }

  /** Compacts this column family fully, and waits for it. */
  public void compact() {
    target.compact();
  }

  /**
   * Builds and keeps a filter of this column family's prefixes of that shape, in the background and
   * until the store closes. Scans within an absent prefix then skip RocksDB. Without this call, the
   * store learns such shapes from its empty scans.
   *
   * @throws IllegalArgumentException if four other shapes have been declared
   * @throws StoreException if the column family's options let nothing be filtered
   */
  public void filterPrefixes(PrefixShape shape) {
    target.filterPrefixes(requireNonNull(shape, "shape is null"));
  }

  /**
   * Waits for the upkeep that is due now in this column family, and after a crash for the reading
   * of what was written last. Answers are right without it.
   *
   * @throws StoreException if a rebuild fails, or the thread is interrupted
   */
  public void awaitFilters() {
    database().awaitCatchUp(Long.MAX_VALUE);
    target.awaitFilters();
  }

  /** As {@link #awaitFilters()}, but waits through retries, and returns false on a time-out. */
  public boolean awaitFilters(Duration timeout) {
    long nanos = Math.max(0, NANOSECONDS.convert(requireNonNull(timeout, "timeout is null")));
    long start = System.nanoTime();
    return database().awaitCatchUp(nanos)
        && target.awaitFilters(Duration.ofNanos(nanos - (System.nanoTime() - start)));
  }

  /** Returns this column family's statistics. Works after a close or a drop too. */
  public GateStats stats() {
    return target.stats();
  }

  /**
   * Returns one of RocksDB's properties for this column family, such as {@code rocksdb.stats}.
   *
   * @throws IllegalArgumentException if RocksDB has none of that name
   */
  public String property(String name) {
    return target.property(properties -> properties.text(name));
  }

  /** As {@link #property}, for a number such as {@code rocksdb.estimate-num-keys}. */
  public long longProperty(String name) {
    return target.longProperty(name);
  }

  /** As {@link #property}, for a map such as {@code rocksdb.cfstats}. */
  public Map<String, String> mapProperty(String name) {
    return target.property(properties -> properties.map(name));
  }

  /** Returns this column family's segments in key order, and then those of each shape of prefix. */
  public List<SegmentInfo> segments() {
    checkNotDropped();
    return target.describe();
  }

  /**
   * Waits for calls in progress, closes all cursors and snapshots, flushes, and saves the filters.
   * Closing twice is harmless. Closing a view, such as {@link #family} gives, does nothing: it ends
   * with the store that it came from.
   *
   * @throws StoreException if unlogged writes cannot be flushed; the store is closed all the same
   */
  @Override
  public void close() {
    if (ownsDatabase) {
      database.close();
    }
  }
}
