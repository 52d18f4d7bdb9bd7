package io.bloomgate.store.internal.damage;

import static io.bloomgate.store.internal.damage.Manifest.FIRST_WAL_TO_KEEP;
import static io.bloomgate.store.internal.damage.Manifest.LAST_FAMILY;
import static io.bloomgate.store.internal.damage.Manifest.NEXT_FILE;
import static io.bloomgate.store.internal.damage.Manifest.PREVIOUS_WAL;
import static io.bloomgate.store.internal.damage.Manifest.WAL;
import static io.bloomgate.store.internal.damage.Manifest.varint;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Finds the compactions in a MANIFEST. A compaction is one record, which removes all the tables
 * that it read and adds those that it wrote. A flush or an ingest only adds tables.
 *
 * <p>A record is a row of tagged fields. One with a field that is not known here is left out whole,
 * so the caller may miss a compaction, but never hears of a part of one.
 */
public final class Compactions {
  private static final int LAST_SEQUENCE = 4;
  private static final int CURSOR = 5;
  private static final int REMOVED_TABLE = 6;
  private static final int ADDED_TABLE = 103;
  private static final int FAMILY = 200;
  private static final int ADDED_BLOB_FILE = 400;
  private static final int BLOB_GARBAGE = 401;

  /** A field with this bit in its tag is a string, and RocksDB itself may ignore it. */
  private static final int IGNORABLE = 1 << 13;

  private static final int END_OF_TABLE = 1;
  private static final int END_OF_BLOB_FILE = 0;

  private Compactions() {}

  /** Gives {@code action} the numbers of the inputs and of the outputs of each, oldest first. */
  public static void forEach(Path manifest, BiConsumer<List<Long>, List<Long>> action)
      throws IOException {
    LogFile.read(
        manifest,
        record -> {
          List<Long> inputs = new ArrayList<>();
          List<Long> outputs = new ArrayList<>();
          if (parse(record, inputs, outputs) && !inputs.isEmpty()) {
            action.accept(inputs, outputs);
          }
        });
  }

  /** Returns whether the whole record was understood. */
  private static boolean parse(ByteBuffer record, List<Long> removed, List<Long> added) {
    try {
      while (record.hasRemaining()) {
        int tag = (int) varint(record);
        switch (tag) {
          case WAL,
              NEXT_FILE,
              LAST_SEQUENCE,
              PREVIOUS_WAL,
              FIRST_WAL_TO_KEEP,
              FAMILY,
              LAST_FAMILY ->
              skip(record, 1, 0);
          case CURSOR -> skip(record, 1, 1);
          case REMOVED_TABLE -> removed.add(readLevelAndNumber(record));
          case ADDED_TABLE -> {
            added.add(readLevelAndNumber(record));
            skip(record, 1, 2); // Its size, and its first and last key.
            skip(record, 2, 0); // Its lowest and highest sequence number.
            skipAttributes(record, END_OF_TABLE);
          }
          case ADDED_BLOB_FILE, BLOB_GARBAGE -> {
            skip(record, 3, tag == ADDED_BLOB_FILE ? 2 : 0); // Number, count, bytes; checksum.
            skipAttributes(record, END_OF_BLOB_FILE);
          }
          default -> {
            if ((tag & IGNORABLE) == 0) {
              return false;
            }
            skip(record, 0, 1);
          }
        }
      }
      return true;
    } catch (BufferUnderflowException | IllegalArgumentException | ArithmeticException malformed) {
      return false;
    }
  }

  private static long readLevelAndNumber(ByteBuffer record) {
    varint(record);
    return varint(record);
  }

  private static void skipAttributes(ByteBuffer record, int endTag) {
    while (varint(record) != endTag) {
      skip(record, 0, 1);
    }
  }

  /** Skips that many numbers, and then that many strings. */
  private static void skip(ByteBuffer record, int numbers, int strings) {
    for (int i = 0; i < numbers; i++) {
      varint(record);
    }
    for (int i = 0; i < strings; i++) {
      int length = Math.toIntExact(varint(record));
      record.position(record.position() + length);
    }
  }
}
