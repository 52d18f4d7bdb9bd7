package io.bloomgate.store.internal.rocks;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** RocksDB's properties of a column family, for names that a user gives. Thread-safe. */
public record FamilyProperties(RocksFamily family) {
  public String text(String name) {
    return read(name, "property", () -> family.db().getProperty(family.handle(), name));
  }

  /** Parses the text, as RocksDB has some numbers, such as the files at a level, only as that. */
  public long number(String name) {
    try {
      return Long.parseUnsignedLong(text(name));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("The property \"" + name + "\" is not a number", e);
    }
  }

  public Map<String, String> map(String name) {
    return read(name, "map property", () -> family.db().getMapProperty(family.handle(), name));
  }

  private <T> T read(String name, String kind, RocksHandle.Call<T> read) {
    requireNonNull(name, "name is null");
    return family.call(
        "read a property of",
        () -> {
          try {
            return read.run();
          } catch (RocksDBException e) {
            if (e.getStatus() != null && e.getStatus().getCode() != Status.Code.NotFound) {
              throw e;
            }
            throw new IllegalArgumentException(
                String.format(
                    "RocksDB has no %s \"%s\" for column family \"%s\"", kind, name, family.name()),
                e);
          }
        });
  }
}
