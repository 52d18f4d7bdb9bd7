package io.bloomgate.store.internal.expiry;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.bloomgate.store.internal.base.StoreErrors;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The one entry of an expiring column family itself, whose other entries are in its generations.
 *
 * @param durationMillis how long a new entry lives
 * @param time the store's time, below which it must not resume
 * @param generations what has been written to each generation, by its number
 */
public record ExpiryRecord(long durationMillis, long time, Map<Long, Writes> generations) {
  private static final int VERSION = 1;
  private static final int HEADER_BYTES = 20;
  private static final int GENERATION_BYTES = 24;

  /** The time of a generation's first write, and the latest deadline in it. */
  public record Writes(long first, long lastDeadline) {
    public static final Writes NONE = new Writes(Long.MAX_VALUE, Long.MIN_VALUE);

    public boolean isEmpty() {
      return first == Long.MAX_VALUE;
    }

    /** Returns these and one more. */
    public Writes and(long time, long deadline) {
      return new Writes(Math.min(first, time), Math.max(lastDeadline, deadline));
    }
  }

  public static byte[] key() {
    return "bloomgate.expiry".getBytes(US_ASCII);
  }

  public byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + GENERATION_BYTES * generations.size());
    out.putInt(VERSION).putLong(durationMillis).putLong(time);
    generations.forEach(
        (number, writes) -> out.putLong(number).putLong(writes.first).putLong(writes.lastDeadline));
    return out.array();
  }

  /** {@code family} is the name for messages. */
  public static ExpiryRecord decode(byte[] bytes, String family) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int version = bytes.length < Integer.BYTES ? VERSION : in.getInt();
    if (version != VERSION) {
      throw StoreErrors.refused(
          String.format(
              "column family \"%s\" expires in format version %d, and this release reads %d",
              family, version, VERSION));
    }
    if (bytes.length % GENERATION_BYTES != HEADER_BYTES || in.getLong(Integer.BYTES) < 1) {
      throw StoreErrors.corrupt(
          "the expiry setting of column family \"" + family + "\" is damaged", null);
    }
    ExpiryRecord read = new ExpiryRecord(in.getLong(), in.getLong(), new LinkedHashMap<>());
    while (in.hasRemaining()) {
      read.generations.put(in.getLong(), new Writes(in.getLong(), in.getLong()));
    }
    return read;
  }
}
