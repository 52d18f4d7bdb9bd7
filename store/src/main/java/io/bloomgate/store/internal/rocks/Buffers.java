package io.bloomgate.store.internal.rocks;

import static java.util.Objects.requireNonNull;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;

/**
 * Reads into a caller's buffer. Such a read takes a {@linkplain #writable writable} buffer, copies
 * as much as fits to its position, and returns the whole length. Only {@link #advance} then moves
 * the position.
 */
public final class Buffers {
  private Buffers() {}

  /** RocksDB would write to a read-only buffer all the same, and crash on a mapped one. */
  public static ByteBuffer writable(ByteBuffer buffer) {
    if (requireNonNull(buffer, "buffer is null").isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    return buffer;
  }

  /** Reads the first {@code length} bytes of an array. */
  public static int copy(byte[] bytes, int length, ByteBuffer into) {
    into.put(into.position(), bytes, 0, Math.min(length, into.remaining()));
    return length;
  }

  /** Moves past what a read has copied, and returns its length. Throws if it did not fit. */
  public static int advance(ByteBuffer buffer, int length) {
    if (length > buffer.remaining()) {
      throw new TooSmall(length, buffer.remaining());
    }
    buffer.position(buffer.position() + length);
    return length;
  }

  /** Adds the message that the JDK's exception lacks. */
  private static final class TooSmall extends BufferOverflowException {
    private static final long serialVersionUID = 1;

    private final int needed;
    private final int remaining;

    TooSmall(int needed, int remaining) {
      this.needed = needed;
      this.remaining = remaining;
    }

    @Override
    public String getMessage() {
      return "The buffer has room for " + remaining + " bytes, but " + needed + " are needed";
    }
  }
}
