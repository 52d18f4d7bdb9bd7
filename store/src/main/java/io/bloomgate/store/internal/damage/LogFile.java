package io.bloomgate.store.internal.damage;

import io.bloomgate.store.internal.base.DatabaseFiles;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How much of a WAL or a MANIFEST is intact. RocksDB stops at the first bad record without a word,
 * so the checksums are read here before it opens.
 *
 * <p>Such a file is a row of 32 KiB blocks. A block holds fragments, each behind a checksum, a
 * length and a type, and a record is one fragment or a run of them. In a recycled WAL each fragment
 * also has the file's number, and what the file held before follows the last record.
 *
 * @param intactBytes where the last whole record before any bad one ends
 */
record LogFile(long intactBytes, End end) {
  private static final int BLOCK = 32768;
  private static final int HEADER = 7;
  private static final int RECYCLED_HEADER = 11;

  /** What follows the intact part. */
  enum End {
    NOTHING,
    /** The start of one record, or zeros: what a crash leaves of a write that it interrupts. */
    TORN,
    /** A record that has changed since it was written, or good records behind a gap. */
    DAMAGED
  }

  /** Gives {@code records}, if any, each intact record, in a buffer that is reused. */
  static LogFile read(Path file, @Nullable Consumer<ByteBuffer> records) throws IOException {
    Reader reader = new Reader(DatabaseFiles.numberOf(file), records);
    // A stream, which an interrupt does not close.
    try (InputStream in = new FileInputStream(file.toFile())) {
      byte[] block = new byte[BLOCK];
      // A short block is the last, even if a writer has appended to it since.
      for (int size = BLOCK; size == BLOCK && !reader.damaged; ) {
        size = in.readNBytes(block, 0, BLOCK);
        reader.read(ByteBuffer.wrap(block, 0, size).order(ByteOrder.LITTLE_ENDIAN));
      }
    }
    boolean whole = reader.intact == reader.position || reader.recycled;
    return new LogFile(
        reader.intact, reader.damaged ? End.DAMAGED : whole ? End.NOTHING : End.TORN);
  }

  private static final class Reader {
    private final long number;
    private final @Nullable Consumer<ByteBuffer> records;
    private ByteBuffer record = ByteBuffer.allocate(1024);
    private final CRC32C checksum = new CRC32C();

    /** Where the current block starts in the file. */
    long position;

    long intact;
    boolean recycled;
    boolean damaged;

    /**
     * Whether a bad fragment has been met. From then on the reader only looks for good ones behind
     * it.
     */
    private boolean stopped;

    Reader(long number, @Nullable Consumer<ByteBuffer> records) {
      this.number = number;
      this.records = records;
    }

    void read(ByteBuffer block) {
      boolean stoppedBefore = stopped;
      int at = 0;
      // The last few bytes of a full block are padding.
      while (!stopped && at < block.limit() && BLOCK - at >= header(recycled)) {
        int end = endOfFragment(block, at);
        if (end < 0) {
          stopped = true;
          // A fragment with a right checksum but another file's number is from the earlier use of
          // a recycled WAL, which may not have been written to since. That is not damage.
          recycled |= endOfAnyFragment(block, at) >= 0;
          damaged = !recycled && !looksTorn(block, at);
        } else {
          int type = Byte.toUnsignedInt(block.get(at + 6));
          recycled |= isRecycled(type);
          if (!continues(type)) {
            intact = position + end;
          }
          collect(block, at + HEADER, end, !continues(type));
          at = end;
        }
      }
      // A good fragment behind a bad one shows damage, as a crash only tears the end. A damaged
      // length hides where the next fragment of its block begins, so each place in that block is
      // tried. In later blocks, a fragment can only begin at the start.
      for (int last = stoppedBefore ? 0 : block.limit(); stopped && !damaged && at <= last; at++) {
        damaged = endOfFragment(block, at) >= 0;
      }
      position += block.limit();
    }

    private void collect(ByteBuffer block, int from, int to, boolean last) {
      if (records != null) {
        if (record.remaining() < to - from) {
          record = ByteBuffer.allocate(2 * (record.position() + to - from)).put(record.flip());
        }
        record.put(block.slice(from, to - from));
        if (last) {
          records.accept(record.flip());
          record.clear();
        }
      }
    }

    /** Returns -1 unless a fragment of this file with the right checksum begins there. */
    private int endOfFragment(ByteBuffer block, int at) {
      boolean foreign =
          block.limit() - at >= RECYCLED_HEADER
              && isRecycled(Byte.toUnsignedInt(block.get(at + 6)))
              && block.getInt(at + HEADER) != (int) number;
      return foreign ? -1 : endOfAnyFragment(block, at);
    }

    private int endOfAnyFragment(ByteBuffer block, int at) {
      if (block.limit() - at < HEADER || block.get(at + 6) == 0) {
        return -1;
      }
      boolean numbered = isRecycled(Byte.toUnsignedInt(block.get(at + 6)));
      int end = at + header(numbered) + Short.toUnsignedInt(block.getShort(at + 4));
      if (end > block.limit()) {
        return -1;
      }
      checksum.reset();
      checksum.update(block.array(), block.arrayOffset() + at + 6, end - at - 6);
      int masked = Integer.rotateRight((int) checksum.getValue(), 15) + 0xA282EAD8;
      return masked == block.getInt(at) ? end : -1;
    }

    /** Returns whether the bad fragment runs past the end of the file, or into zeros. */
    private static boolean looksTorn(ByteBuffer block, int at) {
      if (block.limit() - at < HEADER) {
        return true;
      }
      int end = at + HEADER + Short.toUnsignedInt(block.getShort(at + 4));
      for (int i = end - 1; i < block.limit(); i++) {
        if (block.get(i) != 0) {
          return false;
        }
      }
      return end <= BLOCK;
    }

    private static int header(boolean recycled) {
      return recycled ? RECYCLED_HEADER : HEADER;
    }

    /** Returns whether fragments of this type have the number of their file in the header. */
    private static boolean isRecycled(int type) {
      return (type >= 5 && type <= 8) || type == 11 || type == 131;
    }

    /** Returns whether it is the first or a middle fragment of a record. */
    private static boolean continues(int type) {
      return type == 2 || type == 3 || type == 6 || type == 7;
    }
  }
}
