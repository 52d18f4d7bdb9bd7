package io.bloomgate.store.internal.rocks;

import io.bloomgate.Codec;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.rocks.FamilyTraits.Order;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LevelMetaData;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WBWIRocksIterator;
import org.rocksdb.WriteBatchWithIndex;

/** A column family as RocksDB has it, with no filter or cache. Thread-safe. */
public final class RocksFamily {
  static final byte[] NO_BYTES = {};
  static final int SMALL_VALUE = 1024;
  private static final int MULTI_GET_KEYS = 1024;

  /** RocksJava reads into a direct buffer only if the key is in one too. */
  private static final ThreadLocal<ByteBuffer> DIRECT_KEY =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(1024));

  private final RocksHandle rocks;
  private final RocksDB db;
  private final String name;
  private final ColumnFamilyHandle handle;
  private final int id;
  private final ColumnFamilyOptions options;
  private final FamilyTraits traits;
  private final BlockAdmission blocks;
  private final IteratorPool iterators;
  private final RangeTombstones tombstones = new RangeTombstones();
  private final CloseGuard guard = new CloseGuard(this::refusal);

  /**
   * Counts what needs the handle outside the guard: each iterator, as it points to the handle, and
   * the family itself until it is dropped. The last one frees it.
   */
  private final AtomicInteger handleHolders = new AtomicInteger(1);

  private volatile boolean dropped;
  private volatile boolean unchanging;

  /**
   * The size of buffer to try first: the longest value read so far. Once that is not small, no
   * buffer is tried. A race on this field only costs a second read.
   */
  private int longestValue;

  RocksFamily(
      RocksHandle rocks,
      ColumnFamilyDescriptor descriptor,
      ColumnFamilyHandle handle,
      FamilyTraits traits,
      BlockAdmission blocks) {
    this.rocks = rocks;
    this.db = rocks.db();
    this.name = FamilyNames.asText(descriptor.getName());
    this.handle = handle;
    this.id = handle.getID();
    this.options = descriptor.getOptions();
    this.traits = traits;
    this.blocks = blocks;
    this.iterators = new IteratorPool(rocks, this);
  }

  private IllegalStateException refusal() {
    return dropped ? new DroppedFamilyException(name) : rocks.closedException();
  }

  /** As {@link RocksHandle#call}, and keeps this family from being dropped meanwhile. */
  <T> T call(String action, RocksHandle.Call<T> call) {
    return rocks.call(guard, action, call);
  }

  CloseGuard guard() {
    return guard;
  }

  /** Throws if the store is closed or this family is dropped. */
  public void checkOpen() {
    guard.checkOpen();
  }

  public void requireWritable() {
    guard.checkOpen();
    rocks.requireWritable();
  }

  /** Says whether no write is in progress or to come, until the next call. */
  public void setUnchanging(boolean unchanging) {
    this.unchanging = unchanging;
  }

  /** An iterator sorts a hashed memtable when it is made, and a refresh would miss later writes. */
  boolean canReuseIterators() {
    return traits.sorted() || unchanging;
  }

  /** Says that a drop has begun. Calls go on until {@link RocksHandle#dropFamily}. */
  public void markDropped() {
    dropped = true;
  }

  public boolean isDropped() {
    return dropped;
  }

  public void checkNotDropped() {
    if (dropped) {
      throw refusal();
    }
  }

  /** Keeps the handle until {@link #releaseHandle}. Call under the guard. */
  void holdHandle() {
    handleHolders.incrementAndGet();
  }

  /** The caller keeps the database open. */
  void releaseHandle() {
    if (handleHolders.decrementAndGet() == 0) {
      rocks.destroy(handle);
    }
  }

  public int id() {
    return id;
  }

  public FamilyTraits traits() {
    return traits;
  }

  RocksDB db() {
    return db;
  }

  ColumnFamilyHandle handle() {
    return handle;
  }

  BlockAdmission blockAdmission() {
    return blocks;
  }

  IteratorPool iterators() {
    return iterators;
  }

  public String name() {
    return name;
  }

  public void requireBlockBased(String feature) {
    if (!traits.blockBased()) {
      throw StoreErrors.refused(
          "The table format of column family \"" + name() + "\" has no " + feature);
    }
  }

  /** Refuses a key that RocksDB would store and then call absent. */
  public void requireFindable(byte[] key) {
    requireFindable(key, traits.shortestKey());
  }

  void requireFindable(byte[] key, int hashedPrefix) {
    if (key.length < hashedPrefix) {
      throw StoreErrors.refused(
          String.format(
              "Column family \"%s\", or a file for it, hashes a prefix of %d bytes, so RocksDB would not find a key of %d",
              name(), hashedPrefix, key.length));
    }
  }

  /** Returns options for reading or writing this family's SST files. The caller closes them. */
  Options fileOptions() {
    return call("read the options of", () -> rocks.fileOptions(options));
  }

  /** Refuses a codec that would misread what this family's merge operator makes. */
  public void requireReadable(Codec<?> values) {
    traits.merge().requireReadable(name, values);
  }

  /** Refuses an operand that this family's merge operator would not take, or would garble. */
  public void requireMergeable(Codec<?> values, Object operand, byte[] encoded) {
    traits.merge().requireMergeable(name, values, operand, encoded);
  }

  /** Returns the key's value, or null. */
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public byte @Nullable [] get(ReadView view, byte[] key) {
    return read(view, read -> fetch(read, key));
  }

  /** Reads the key's value by the rules of {@link Buffers}, or returns -1 if it is absent. */
  public int get(ReadView view, byte[] key, ByteBuffer into) {
    if (into.hasArray()) {
      int offset = into.arrayOffset() + into.position();
      return read(
          view,
          read -> db.get(handle, read, key, 0, key.length, into.array(), offset, into.remaining()));
    }
    ByteBuffer directKey = DIRECT_KEY.get().clear();
    if (key.length > directKey.capacity() || !into.hasRemaining()) {
      byte[] value = get(view, key);
      return value == null ? RocksDB.NOT_FOUND : Buffers.copy(value, value.length, into);
    }
    return read(view, read -> db.get(handle, read, directKey.put(key).flip(), into.duplicate()));
  }

  private <T extends @Nullable Object> T read(ReadView view, BlockAdmission.Read<T> read) {
    tombstones.noteRead();
    RocksSnapshot snapshot = view.snapshot();
    return snapshot == null
        ? call("read from", () -> blocks.run(read))
        : snapshot.read(
            pinned -> call("read from", () -> blocks.run(read, pinned, snapshot.notFilling())));
  }

  /** Allocates small values in Java, which is much quicker than through JNI. */
  private byte @Nullable [] fetch(ReadOptions read, byte[] key) throws RocksDBException {
    int guess = longestValue;
    if (guess <= SMALL_VALUE) {
      byte[] value = new byte[guess];
      int length = db.get(handle, read, key, value);
      if (length == RocksDB.NOT_FOUND) {
        return null;
      } else if (length <= guess) {
        return length == guess ? value : Arrays.copyOf(value, length);
      }
      longestValue = length;
    }
    return db.get(handle, read, key);
  }

  /** Copies no value. RocksDB's {@code keyExists} would not do, as it hides errors. */
  public boolean contains(ReadView view, byte[] key) {
    return read(view, read -> db.get(handle, read, key, NO_BYTES) != RocksDB.NOT_FOUND);
  }

  /** Returns the values in the order of the keys, with null for the absent. */
  public List<byte @Nullable []> getAll(ReadView view, List<byte[]> keys) {
    return read(
        view,
        read -> {
          List<byte @Nullable []> values = new ArrayList<>(keys.size());
          for (int start = 0; keys.size() > 1 && start < keys.size(); start += MULTI_GET_KEYS) {
            List<byte[]> part = keys.subList(start, Math.min(keys.size(), start + MULTI_GET_KEYS));
            values.addAll(db.multiGetAsList(read, Collections.nCopies(part.size(), handle), part));
          }
          if (keys.size() == 1) {
            values.add(null);
          }
          // A multiGet gives null for an error too, so each null is read again by a get, which
          // throws. Behind the filter, nulls are rare. A single key goes straight to that get.
          for (int i = 0; i < keys.size(); i++) {
            if (values.get(i) == null) {
              values.set(i, fetch(read, keys.get(i)));
            }
          }
          return values;
        });
  }

  /** Opens a scan of {@code from <= key < to}, where null is no bound. Keeps neither array. */
  public RocksCursor scan(
      ReadView view,
      byte @Nullable [] from,
      byte @Nullable [] to,
      RocksCursor.@Nullable Listener listener) {
    tombstones.noteRead();
    return call(
        "scan",
        () -> {
          RangeIterator range = new RangeIterator(this, iterators.take(view, from, to), from, to);
          return rocks.track(new RocksCursor(rocks, range, listener));
        });
  }

  /** Returns the lowest or highest key with {@code from <= key < to}, or null if there is none. */
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public byte @Nullable [] outermostKey(
      byte @Nullable [] from, byte @Nullable [] to, boolean lowest) {
    return call(
        "scan",
        () -> {
          try (RangeIterator range = new RangeIterator(this, new ReadOptions(), from, to, lowest)) {
            return range.next() ? range.key() : null;
          }
        });
  }

  /** Returns whether one key is below another: by their bytes, or by a custom comparator. */
  public boolean isBelow(byte[] key, byte[] other) {
    if (traits.order() != Order.CUSTOM) {
      return Arrays.compareUnsigned(key, other) < 0;
    }
    // RocksJava cannot call a family's comparator, but it has an index that is sorted by it.
    return call(
        "compare keys of",
        () -> {
          try (WriteBatchWithIndex index = new WriteBatchWithIndex()) {
            index.put(handle, key, NO_BYTES);
            try (WBWIRocksIterator atOrAbove = index.newIterator(handle)) {
              atOrAbove.seek(other);
              return !atOrAbove.isValid();
            }
          }
        });
  }

  /** Call under the guard. */
  RocksIterator newIterator(ReadOptions read) {
    return db.newIterator(handle, read);
  }

  List<LevelMetaData> levels() {
    return call("list the files of", () -> db.getColumnFamilyMetaData(handle).levels());
  }

  /** Returns this family's keys, for rebuilds to scan. */
  public KeySource keySource() {
    return new FamilyKeySource(this);
  }

  public void put(byte[] key, byte[] value, Durability durability) {
    rocks.write(guard, durability, write -> db.put(handle, write, key, value));
  }

  public void merge(byte[] key, byte[] operand, Durability durability) {
    rocks.write(guard, durability, write -> db.merge(handle, write, key, operand));
  }

  public void delete(byte[] key, Durability durability) {
    rocks.write(guard, durability, write -> db.delete(handle, write, key));
  }

  /** Returns a user's files to ingest, which will be checked and copied. */
  public SstFiles filesToIngest(List<Path> paths) {
    return new SstFiles(rocks, this, paths, null);
  }

  void ingest(List<String> files, boolean move) {
    rocks.write(
        guard,
        Durability.LOGGED,
        write -> {
          try (IngestExternalFileOptions ingest = new IngestExternalFileOptions()) {
            db.ingestExternalFile(handle, files, ingest.setMoveFiles(move));
          }
          rocks.filesChanged();
        });
  }

  /** Call before each range delete. Keeps the arrays. An empty end is an open one. */
  public void countRangeDelete(byte[] from, byte[] to) {
    boolean known = traits.order() == Order.ASCENDING && Arrays.compareUnsigned(from, to) < 0;
    if (call("write to", () -> tombstones.add(known ? from : null, to))) {
      flush(false);
    }
  }

  /** Frees what is kept between calls. The caller keeps the database open. */
  void freeIdle() {
    iterators.clear();
    tombstones.clear();
  }

  /** Returns one of RocksDB's numbers, such as {@code rocksdb.estimate-num-keys}. */
  public long property(String property) {
    return call("inspect", () -> db.getLongProperty(handle, property));
  }

  /** Returns the size of the blocks in which memtables take their memory. */
  public long arenaBlockBytes() {
    return call(
        "read the options of",
        () ->
            options.arenaBlockSize() > 0
                ? options.arenaBlockSize()
                : Math.min(1 << 20, options.writeBufferSize() / 8));
  }

  /** Starts to write this family's memtables to a file. */
  public void flush(boolean waitForIt) {
    call(
        "flush",
        () -> {
          try (FlushOptions flush = new FlushOptions()) {
            db.flush(flush.setWaitForFlush(waitForIt).setAllowWriteStall(true), handle);
          }
          return true;
        });
  }

  /** Merges the tiny files that RocksDB would keep for good. A failure is only logged. */
  public void mergeSmallFiles() {
    call(
        "merge the small files of",
        () -> {
          if (traits.blockBased() && SmallFiles.merge(db, handle, options)) {
            rocks.filesChanged();
          }
          return true;
        });
  }

  public void compact() {
    requireWritable();
    call(
        "compact",
        () -> {
          try (CompactRangeOptions all = new CompactRangeOptions()) {
            all.setBottommostLevelCompaction(
                CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
            db.compactRange(handle, null, null, all);
            // They would keep the old files on disk.
            iterators.clear();
            rocks.filesChanged();
            return true;
          }
        });
  }
}
