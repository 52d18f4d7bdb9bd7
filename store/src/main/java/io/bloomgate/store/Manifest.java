package io.bloomgate.store;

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
  private static final int WAL = 2;
  private static final int NEXT_FILE = 3;
  private static final int PREVIOUS_WAL = 9;
  private static final int FIRST_WAL_TO_KEEP = 10;
  private static final int LAST_FAMILY = 203;
  private static final int DATABASE_ID = 8193;

  final Path file;
  final LogFile log;

  /** The WALs before this one have been flushed. Versions before 7 may leave it at 0. */
  long firstWal;

  /** The files from this number on were created after the last intact record. */
  long nextFile;

  /** As {@link #nextFile}, when {@link #firstWal} last changed. It is 0 if that never happened. */
  long nextFileAtFirstWal;

  Manifest(Path file) throws IOException {
    this.file = file;
    this.log = LogFile.read(file, this::readRecord);
  }

  private void readRecord(ByteBuffer record) {
    try {
      while (record.hasRemaining()) {
        switch ((int) varint(record)) {
          case NEXT_FILE -> nextFile = Math.max(nextFile, varint(record));
          case FIRST_WAL_TO_KEEP -> {
            long wal = varint(record);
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

  private static long varint(ByteBuffer bytes) {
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
