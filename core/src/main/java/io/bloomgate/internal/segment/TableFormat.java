package io.bloomgate.internal.segment;

import io.bloomgate.internal.bloom.BlockedBloom;
import io.bloomgate.internal.segment.Segment.Origin;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;

/** A table as bytes; docs/formats.md has the layout. The caller adds version and checksum. */
public final class TableFormat {
  private static final List<Origin> ORIGINS = List.of(Origin.values());
  private static final long MAX_COUNT = 1L << 50;

  private TableFormat() {}

  public static void write(SegmentTable table, DataOutput out) throws IOException {
    for (Segment segment : table.segments()) {
      if (segment.extensions() > 0) {
        throw new IllegalStateException("The format has no room for an extended segment");
      }
      out.writeInt(segment.to == null ? -1 : segment.to.length);
      if (segment.to != null) {
        out.write(segment.to);
      }
      // The format has no room for these two reasons to rebuild. A provisional segment is always
      // rebuilt, so that state stands in for them.
      boolean owed =
          segment.isCounted() && (segment.awaitsEstimate || segment.stats.isRateTooHigh());
      out.writeByte(ORIGINS.indexOf(owed ? Origin.PROVISIONAL : segment.origin));
      out.writeLong(segment.scannedKeys);
      out.writeLong(segment.capacity);
      out.writeLong(segment.adds());
      out.writeLong(segment.deleted.sum());
      out.writeDouble(segment.stats.demand());
      BlockedBloom bits = segment.bits;
      out.writeByte(bits == null ? 0 : bits.probes());
      if (bits != null) {
        out.writeInt(bits.blocks());
        bits.writeWords(out);
      }
    }
  }

  /**
   * Allocates in proportion to {@code available}. A filter is left out unless {@code reserve}
   * grants its bytes.
   */
  public static SegmentTable read(DataInput in, long available, LongPredicate reserve)
      throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (byte[] from = Segment.FIRST_KEY; from != null; ) {
      Segment segment = readSegment(in, from, available, reserve);
      segments.add(segment);
      from = segment.to;
    }
    return new SegmentTable(segments);
  }

  private static Segment readSegment(
      DataInput in, byte[] from, long available, LongPredicate reserve) throws IOException {
    int length = in.readInt();
    check(length >= -1 && length <= available, "a boundary's length");
    byte[] to = length < 0 ? null : new byte[length];
    if (to != null) {
      in.readFully(to);
      check(Arrays.compareUnsigned(from, to) < 0, "the order of the boundaries");
    }
    int code = in.readUnsignedByte();
    check(code < ORIGINS.size(), "a segment's state");
    Origin origin = ORIGINS.get(code);
    long scannedKeys = readCount(in);
    long capacity = in.readLong();
    long adds = readCount(in);
    long deletes = readCount(in);
    double demand = in.readDouble();
    check(capacity >= 0 && demand >= 0 && demand <= MAX_COUNT, "a count");

    BlockedBloom bits = null;
    int probes = in.readUnsignedByte();
    if (probes > 0) {
      int blocks = in.readInt();
      long bytes = 8L * probes * blocks;
      check(origin != Origin.UNSCANNED, "a segment's state");
      check(BlockedBloom.isValid(probes, blocks) && bytes <= available, "a filter's size");
      if (reserve.test(bytes)) {
        bits = BlockedBloom.readWords(in, probes, blocks, bytes);
      } else {
        skip(in, bytes);
        origin = Origin.UNDERSIZED;
      }
    }
    Segment segment = new Segment(from, to, bits, origin, scannedKeys, capacity);
    segment.adds.set(adds);
    segment.deleted.add(deletes);
    segment.stats.restoreDemand(demand);
    return segment;
  }

  private static long readCount(DataInput in) throws IOException {
    long count = in.readLong();
    check(count >= 0 && count <= MAX_COUNT, "a count");
    return count;
  }

  private static void skip(DataInput in, long bytes) throws IOException {
    byte[] buffer = new byte[8192];
    for (long left = bytes; left > 0; left -= buffer.length) {
      in.readFully(buffer, 0, (int) Math.min(left, buffer.length));
    }
  }

  private static void check(boolean valid, String what) throws IOException {
    if (!valid) {
      throw new IOException("it is corrupt in " + what);
    }
  }
}
