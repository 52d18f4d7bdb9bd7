package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.internal.base.StoreLog;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.LevelMetaData;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;
import org.rocksdb.Status;

/**
 * Merges neighbouring small files of one level.
 *
 * <p>Level compaction moves a file that overlaps no other down as it is. So when keys ascend, each
 * early flush, such as that of a close, leaves a file for good, which costs a descriptor and a
 * reader. Only a run of several such files is merged, and a file that has grown is left alone, so
 * each byte is rewritten a bounded number of times.
 */
final class SmallFiles {
  private static final long SMALL_BYTES = 256 << 10;
  private static final int SHORTEST_RUN = 8;

  /** Bounds the time of one call. The next call goes on with what is left. */
  private static final long MOST_BYTES = 8 << 20;

  private SmallFiles() {}

  /** Merges the first run that it finds, and returns whether it did. Call under the guard. */
  static boolean merge(RocksDB db, ColumnFamilyHandle family, ColumnFamilyOptions options) {
    if (options.compactionStyle() != CompactionStyle.LEVEL || options.disableAutoCompactions()) {
      return false;
    }
    long small = Math.min(SMALL_BYTES, options.targetFileSizeBase() / SHORTEST_RUN);
    for (LevelMetaData level : db.getColumnFamilyMetaData(family).levels()) {
      // Level 0 is in order of age, and RocksDB empties it by itself.
      List<String> run = level.level() == 0 ? List.of() : firstRun(level.files(), small);
      if (run.isEmpty()) {
        continue;
      }
      try (CompactionOptions merge = new CompactionOptions()) {
        // This value stands for the compression that the family has for the level.
        merge.setCompression(CompressionType.DISABLE_COMPRESSION_OPTION);
        db.compactFiles(merge, family, run, level.level(), -1, null);
        return true;
      } catch (RocksDBException e) {
        // Short of an error in the files, a compaction of RocksDB's own has taken one meanwhile.
        Status.Code code = e.getStatus() == null ? null : e.getStatus().getCode();
        boolean isFault = code == Status.Code.Corruption || code == Status.Code.IOError;
        StoreLog.LOG.log(
            isFault ? Level.WARNING : Level.DEBUG,
            "Cannot merge small files in " + db.getName(),
            e);
        return false;
      }
    }
    return false;
  }

  /** Returns the names of the first run that is long enough, or else none. */
  private static List<String> firstRun(List<SstFileMetaData> files, long small) {
    List<String> run = new ArrayList<>();
    long bytes = 0;
    for (SstFileMetaData file : files) {
      if (file.size() < small && !file.beingCompacted() && bytes < MOST_BYTES) {
        run.add(file.fileName());
        bytes += file.size();
      } else if (run.size() >= SHORTEST_RUN) {
        return run;
      } else {
        run.clear();
        bytes = 0;
      }
    }
    return run.size() >= SHORTEST_RUN ? run : List.of();
  }
}
