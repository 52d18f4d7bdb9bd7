package io.bloomgate.dao.internal.jdbc;

import io.bloomgate.dao.internal.gate.KeyComparison;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * UUIDs in a column of 16 bytes.
 *
 * <p>The application chooses the order of the bytes, and nothing in the database shows it: as they
 * are written, with the time fields swapped as by {@code UUID_TO_BIN(id, 1)}, or with some fields
 * reversed as in a .NET GUID. So the gate assumes none. It sorts the bytes of each key, which gives
 * every order the same result. A random UUID still has some 78 bits that tell it from others.
 */
final class BinaryUuids {
  static final int BYTES = 16;

  static final KeyComparison<UUID> IN_ANY_ORDER =
      new KeyComparison<>("bytes in any order", BinaryUuids::sorted, false, null);

  private BinaryUuids() {}

  static @Nullable UUID read(byte @Nullable [] bytes) throws SQLException {
    if (bytes != null && bytes.length != BYTES) {
      throw new SQLException("A UUID has 16 bytes, but the column holds a key of " + bytes.length);
    }
    return bytes == null ? null : of(bytes);
  }

  private static UUID sorted(UUID key) {
    byte[] bytes =
        ByteBuffer.allocate(BYTES)
            .putLong(key.getMostSignificantBits())
            .putLong(key.getLeastSignificantBits())
            .array();
    Arrays.sort(bytes);
    return of(bytes);
  }

  private static UUID of(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong());
  }
}
