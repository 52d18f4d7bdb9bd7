package io.bloomgate.store.internal.damage;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * What the intact part of a MANIFEST says about the numbers of files.
 *
 * <p>Each record is a row of tagged fields, and these numbers come before any field that describes
 * a file. So a record is read only up to the first tag that is not known here. RocksDB itself
 * cannot be asked: it reads a MANIFEST only as it opens the database, WALs and all.
 */
final class Manifest {
  private static final int COMPARATOR = 1;
  static final int WAL = 2;
  static final int NEXT_FILE = 3;
  static final int PREVIOUS_WAL = 9;
  static final int FIRST_WAL_TO_KEEP = 10;
  static final int LAST_FAMILY = 203;
  private static final int DATABASE_ID = 8193;

  private final Path file;
  private final LogFile log;
  private long firstWal;
  private long nextFile;
  private long nextFileAtFirstWal;

  Manifest(Path file) throws IOException {
    this.file = file;
    this.log = LogFile.read(file, this::readRecord);
  }

  Path file() {
    return file;
  }

  LogFile log() {
    return log;
  }

  /**
   * Returns the oldest WAL that is needed: those before it have been flushed. Versions before 7 may
   * leave it at 0.
   */
  long firstWal() {
    return firstWal;
  }

  /** Returns the number from which on files were created after the last intact record. */
  long nextFile() {
    return nextFile;
  }

  /**
   * As {@link #nextFile()}, but for the record that last raised {@link #firstWal()}, or 0 if none
   * did.
   */
  long nextFileAtFirstWal() {
    return nextFileAtFirstWal;
  }

  private void readRecord(ByteBuffer record) {
    try {
      while (record.hasRemaining()) {
        switch ((int) varint(record)) {
          case NEXT_FILE -> nextFile = Math.max(nextFile, varint(record));
          case FIRST_WAL_TO_KEEP -> {
            long wal = varint(record);
            // It is set again at the end of the record, when the next file number is known.
            nextFileAtFirstWal = wal > firstWal ? 0 : nextFileAtFirstWal;
            firstWal = Math.max(firstWal, wal);
          }
          case WAL, PREVIOUS_WAL, LAST_FAMILY -> varint(record);
          case COMPARATOR, DATABASE_ID -> {
            long length = varint(record);
            record.position((int) Math.min(record.limit(), record.position() + length));
          }
          default -> record.position(record.limit());
        }
      }
    } catch (BufferUnderflowException | IllegalArgumentException malformed) {
      // RocksDB will refuse this record, and say why.
    }
    if (firstWal > 0 && nextFileAtFirstWal == 0) {
      nextFileAtFirstWal = nextFile;
    }
  }

  static long varint(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
