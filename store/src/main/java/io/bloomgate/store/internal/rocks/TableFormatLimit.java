package io.bloomgate.store.internal.rocks;

import io.bloomgate.store.internal.base.StoreErrors;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** The newest table format that may enter a database, so that its owner's RocksDB can read it. */
public record TableFormatLimit(int limit) {
  public static final String REMEDY = "call allowUpgrade(true) if no older version will open it";

  private static final long BLOCK_BASED_MAGIC = 0x88E241B785F4CFF7L;

  /** Checks a file to ingest, whose footer ends in its format and a magic number. */
  void requireKept(Path table) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(table.toFile(), "r")) {
      file.seek(file.length() - Integer.BYTES - Long.BYTES);
      int format = Integer.reverseBytes(file.readInt());
      if (Long.reverseBytes(file.readLong()) == BLOCK_BASED_MAGIC) {
        requireKept(table + " has", format);
      }
    }
  }

  /** Refuses a newer format. The {@code subject} begins the message. */
  public void requireKept(String subject, int format) {
    if (format > limit) {
      throw StoreErrors.refused(
          String.format(
              "%s the table format %d, but the database has %d, and the RocksDB that wrote it may"
                  + " read no newer one; use setFormatVersion(%d) in the table config, or %s",
              subject, format, limit, limit, REMEDY));
    }
  }
}
