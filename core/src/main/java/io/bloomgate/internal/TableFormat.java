package io.bloomgate.internal;

import io.bloomgate.internal.Segment.Origin;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A table as bytes; docs/formats.md has the layout. The caller adds version and checksum. */
final class TableFormat {
  private static final List<Origin> ORIGINS = List.of(Origin.values());
  private static final long MAX_COUNT = 1L << 50;

  private TableFormat() {}

  static void write(Table table, DataOutput out) throws IOException {
    for (Segment segment : table.segments()) {
      out.writeInt(segment.to == null ? -1 : segment.to.length);
      if (segment.to != null) {
        out.write(segment.to);
      }
      // A rebuild that is owed for a reason that is not saved stays owed.
      boolean owed = segment.isCounted() && (segment.rangeDeletes > 0 || segment.observed.poor());
      out.writeByte(ORIGINS.indexOf(owed ? Origin.PROVISIONAL : segment.origin));
      out.writeLong(segment.scannedKeys);
      out.writeLong(segment.capacity);
      out.writeLong(segment.adds);
      out.writeLong(segment.deleted.sum());
      out.writeDouble(segment.observed.demand());
      Bits bits = segment.bits;
      out.writeByte(bits == null ? 0 : bits.probes());
      if (bits != null) {
        out.writeInt(bits.blocks());
        bits.writeWords(out);
      }
    }
  }

  /** Allocates in proportion to {@code available}, and at most {@code budget} for filters. */
  static Table read(DataInput in, long available, long budget) throws IOException {
    List<Segment> segments = new ArrayList<>();
    long unspent = budget;
    for (byte[] from = Segment.FIRST_KEY; from != null; ) {
      Segment segment = readSegment(in, from, available, unspent);
      segments.add(segment);
      unspent -= segment.filterBytes();
      from = segment.to;
    }
    return new Table(segments);
  }

  private static Segment readSegment(DataInput in, byte[] from, long available, long budget)
      throws IOException {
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

    Bits bits = null;
    int probes = in.readUnsignedByte();
    if (probes > 0) {
      int blocks = in.readInt();
      long bytes = 8L * probes * blocks;
      check(origin != Origin.UNSCANNED, "a segment's state");
      check(Bits.isValid(probes, blocks) && bytes <= available, "a filter's size");
      if (bytes <= budget) {
        bits = Bits.readWords(in, probes, blocks, bytes);
      } else {
        skip(in, bytes);
        origin = Origin.SQUEEZED;
      }
    }
    Segment segment = new Segment(from, to, bits, origin, scannedKeys, capacity);
    segment.adds = adds;
    segment.deleted.add(deletes);
    segment.observed.restoreDemand(demand);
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
