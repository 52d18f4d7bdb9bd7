package io.bloomgate.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** The union of some RocksDB iterators and some loose keys, ascending and without repeats. */
final class MergedKeys {
  /** The runs that have a key left. The first has the least, once {@link #next} has been called. */
  private final List<Run> runs = new ArrayList<>();

  private boolean started;

  MergedKeys(List<RocksIterator> iterators, byte[] from, List<byte[]> loose)
      throws RocksDBException {
    for (RocksIterator iterator : iterators) {
      iterator.seek(from);
      include(new Stored(iterator));
    }
    TreeSet<byte[]> sorted = new TreeSet<>(Arrays::compareUnsigned);
    sorted.addAll(loose);
    include(new Loose(sorted.iterator()));
  }

  private void include(Run run) throws RocksDBException {
    if (run.advance()) {
      runs.add(run);
    }
  }

  /** Moves to the next key. Returns false at the end, and throws if RocksDB could not read on. */
  boolean next() throws RocksDBException {
    if (started) {
      Run least = runs.get(0);
      for (int i = runs.size() - 1; i >= 0; i--) {
        Run run = runs.get(i);
        if ((i == 0 || run.compare(least) == 0) && !run.advance()) {
          runs.remove(i);
        }
      }
    }
    started = true;
    if (runs.size() > 1) {
      runs.sort(Run::compare);
    }
    return !runs.isEmpty();
  }

  /** Returns a buffer whose first {@link #length} bytes are the key, until the next move. */
  byte[] key() {
    return runs.get(0).key;
  }

  int length() {
    return runs.get(0).length;
  }

  private abstract static class Run {
    byte[] key = new byte[64];
    int length;

    /** Loads the next key, or returns false. */
    abstract boolean advance() throws RocksDBException;

    int compare(Run other) {
      return Arrays.compareUnsigned(key, 0, length, other.key, 0, other.length);
    }
  }

  private static final class Stored extends Run {
    private final RocksIterator iterator;

    /** The key's array, in the one form that every RocksDB since 7.9 can fill. */
    private ByteBuffer buffer = ByteBuffer.wrap(key);

    Stored(RocksIterator iterator) {
      this.iterator = iterator;
    }

    @Override
    boolean advance() throws RocksDBException {
      if (!iterator.isValid()) {
        iterator.status();
        return false;
      }
      length = iterator.key(buffer.clear());
      if (length > key.length) {
        key = iterator.key();
        buffer = ByteBuffer.wrap(key);
      }
      iterator.next();
      return true;
    }
  }

  private static final class Loose extends Run {
    private final Iterator<byte[]> keys;

    Loose(Iterator<byte[]> keys) {
      this.keys = keys;
    }

    @Override
    boolean advance() {
      if (!keys.hasNext()) {
        return false;
      }
      key = keys.next();
      length = key.length;
      return true;
    }
  }
}
