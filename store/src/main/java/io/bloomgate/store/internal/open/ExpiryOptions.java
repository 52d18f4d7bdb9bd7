package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.rocks.FamilyTraits;
import io.bloomgate.store.internal.rocks.MergeKind;
import java.util.Map;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.util.StdErrLogger;

/**
 * RocksDB's options for entries that expire. Lookups of absent keys never reach a generation, and
 * it is dropped whole, so it can be tuned for writing alone.
 */
final class ExpiryOptions {
  private ExpiryOptions() {}

  /**
   * A hashed memtable needs the writers of the whole database to take turns. That is chosen only
   * for a store that is created to expire.
   */
  static void applyToNewDatabase(StoreSettings settings, Map<String, String> database) {
    if (settings.expiryMillis().containsKey(StoreSettings.DEFAULT_FAMILY)) {
      database.put("allow_concurrent_memtable_write", "false");
    }
  }

  /**
   * Hashes whole keys into a memtable that is small enough to stay in the processor's cache, and
   * compacts only as much as keeps a lookup to a few dozen files.
   */
  static void applyToHashedGeneration(Map<String, String> family) {
    family.put("memtable_factory", "hash_linkedlist:65536");
    family.put("prefix_extractor", "rocksdb.Noop");
    family.put("write_buffer_size", Integer.toString(4 << 20));
    family.put("max_write_buffer_number", "4");
    family.put("compaction_style", "kCompactionStyleUniversal");
    family.put("level0_file_num_compaction_trigger", "32");
    family.put("level0_slowdown_writes_trigger", "96");
    family.put("level0_stop_writes_trigger", "128");
  }

  /**
   * Returns a log that drops every line. RocksDB logs 12 KB of options for each generation. A file
   * that does not roll would grow for ever, and one that rolls keeps all those options in memory. A
   * logger in Java would be called from threads that RocksDB waits for while the JVM exits.
   */
  static StdErrLogger newSilentLog() {
    return new StdErrLogger(InfoLogLevel.NUM_INFO_LOG_LEVELS);
  }

  /** Refuses options that do not go with expiry, if the column family is to have it or has it. */
  static void requireCompatible(StoreSettings settings, String name, FamilyTraits traits) {
    GenerationName generation = GenerationName.parse(name);
    if (generation == null && !settings.expiryMillis().containsKey(name)) {
      return;
    }
    String obstacle = null;
    if (traits.merge() != MergeKind.NONE) {
      obstacle = "a merge operator";
    } else if (traits.order() != FamilyTraits.Order.ASCENDING) {
      obstacle = "another comparator than the bytewise one";
    } else if (!traits.blockBased()) {
      obstacle = "plain or cuckoo tables";
    } else if (!traits.cacheable()) {
      obstacle = "a compaction filter or FIFO compaction";
    }
    if (obstacle != null) {
      throw StoreErrors.refused(
          String.format(
              "expireAfterWrite for column family \"%s\" does not combine with %s",
              generation == null ? name : generation.family(), obstacle));
    }
  }
}
