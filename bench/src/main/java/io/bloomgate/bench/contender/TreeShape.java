package io.bloomgate.bench.contender;

import static java.util.stream.Collectors.joining;

import io.bloomgate.bench.harness.Units;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.TableProperties;

/**
 * Where RocksDB says that the entries are.
 *
 * @param levels the levels that have files
 * @param filterBytes the size of RocksDB's own filters in those files
 */
public record TreeShape(int memtableKeys, List<Level> levels, long filterBytes) {
  /** One level of the tree. */
  public record Level(int number, int files, long bytes) {
    @Override
    public String toString() {
      return "L%s %s in %s %s"
          .formatted(number, Units.bytes((double) bytes), files, files == 1 ? "file" : "files");
    }
  }

  static TreeShape of(RocksEngine engine, int memtableKeys) throws RocksDBException {
    return new TreeShape(
        memtableKeys,
        engine.db.getColumnFamilyMetaData(engine.family).levels().stream()
            .filter(level -> !level.files().isEmpty())
            .map(level -> new Level(level.level(), level.files().size(), level.size()))
            .toList(),
        engine.db.getPropertiesOfAllTables(engine.family).values().stream()
            .mapToLong(TableProperties::getFilterSize)
            .sum());
  }

  @Override
  public String toString() {
    return Units.count(memtableKeys)
        + " keys in the memtable"
        + levels.stream().map(level -> ", " + level).collect(joining());
  }
}
