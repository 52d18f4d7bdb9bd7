package io.bloomgate.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.Env;
import org.rocksdb.OptionsUtil;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * What a scan needs of an open {@code RocksDBStore}, which Kafka offers no API for. The handles
 * stay Kafka's.
 *
 * @param families the column families with keys: two while the store changes its format
 * @param openIterators the iterators that Kafka closes before it closes RocksDB
 * @param transactional whether writes reach RocksDB only when the store commits
 */
record StoreInternals(
    StateStore store,
    RocksDB db,
    List<ColumnFamilyHandle> families,
    Set<KeyValueIterator<?, ?>> openIterators,
    boolean transactional) {
  private static final String BYTE_ORDER = "comparator=leveldb.BytewiseComparator";

  /** Says why filters cannot be trusted in front of a store. */
  static final class UngatedException extends Exception {
    private static final long serialVersionUID = 1;

    UngatedException(String reason) {
      super(reason);
    }

    void warn(String store) {
      StoreGate.LOG.log(Level.WARNING, store + " passes every lookup through: " + getMessage());
    }
  }

  /** Reads private fields of Kafka's store. Throws for anything that is not exactly as expected. */
  @SuppressWarnings("unchecked")
  static StoreInternals of(StateStore store) throws UngatedException {
    try {
      RocksDB db = (RocksDB) field(RocksDBStore.class, store, "db");
      requireByteOrder(db);
      return new StoreInternals(
          store,
          db,
          families(field(RocksDBStore.class, store, "cfAccessor")),
          (Set<KeyValueIterator<?, ?>>) field(RocksDBStore.class, store, "openIterators"),
          isTransactional(field(RocksDBStore.class, store, "dbAccessor")));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      throw unknown(e);
    }
  }

  static UngatedException unknown(Object part) {
    return new UngatedException(
        "the internals of Kafka Streams are not as expected (" + part + ")");
  }

  private static List<ColumnFamilyHandle> families(Object accessor)
      throws ReflectiveOperationException, UngatedException {
    return switch (accessor.getClass().getSimpleName()) {
      case "SingleColumnFamilyAccessor" -> List.of(family(accessor, "columnFamily"));
      case "DualColumnFamilyAccessor" ->
          List.of(family(accessor, "oldColumnFamily"), family(accessor, "newColumnFamily"));
      default -> throw unknown(accessor.getClass());
    };
  }

  private static boolean isTransactional(Object accessor) throws UngatedException {
    return switch (accessor.getClass().getSimpleName()) {
      case "DirectDBAccessor" -> false;
      case "TransactionalDBAccessor" -> true;
      default -> throw unknown(accessor.getClass());
    };
  }

  private static ColumnFamilyHandle family(Object accessor, String name)
      throws ReflectiveOperationException {
    return (ColumnFamilyHandle) field(accessor.getClass(), accessor, name);
  }

  static Object field(Class<?> type, Object owner, String name)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  /**
   * Under another comparator, different bytes can be the same key. RocksJava has no getter for it,
   * but RocksDB writes its name to the options file.
   */
  private static void requireByteOrder(RocksDB db) throws UngatedException {
    List<String> comparators;
    try {
      String file = OptionsUtil.getLatestOptionsFileName(db.getName(), Env.getDefault());
      comparators =
          Files.readAllLines(Path.of(db.getName(), file), ISO_8859_1).stream()
              .map(String::strip)
              .filter(line -> line.startsWith("comparator="))
              .distinct()
              .toList();
    } catch (RocksDBException | IOException e) {
      throw new UngatedException("its RocksDB options cannot be read (" + e + ")");
    }
    if (!comparators.equals(List.of(BYTE_ORDER))) {
      throw new UngatedException("it does not use RocksDB's default comparator: " + comparators);
    }
  }
}
