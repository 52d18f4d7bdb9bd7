package io.bloomgate.postgres;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bloomgate.dao.Gate;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import javax.sql.DataSource;

/** How many keys each writer has committed, in shared memory, which is faster than any feed. */
final class CommitCounts {
  private static final int WRITERS = 3;
  private static final VarHandle COUNT =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** Each leaves the key in the table, and may be repeated after a failure. */
  private static final String[] WRITES = {
    "INSERT INTO users VALUES (KEY) ON CONFLICT DO NOTHING",
    "INSERT INTO users SELECT 1000000000 + KEY WHERE NOT EXISTS (SELECT FROM users WHERE id = KEY);"
        + " UPDATE users SET id = KEY WHERE id = 1000000000 + KEY",
    "BEGIN; INSERT INTO users VALUES (KEY) ON CONFLICT DO NOTHING; SELECT pg_sleep(0.002); COMMIT"
  };

  private final ByteBuffer counts;

  CommitCounts(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      counts = channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) WRITERS * Long.BYTES);
    }
  }

  static long key(int writer, long number) {
    return WRITERS * number + writer;
  }

  long[] counts() {
    long[] now = new long[WRITERS];
    Arrays.setAll(now, writer -> (long) COUNT.getVolatile(counts, writer * Long.BYTES));
    return now;
  }

  /** Writes until interrupted, through outages. A plain SQL client has no gate. */
  Void write(int writer, DataSource source, Gate<Long> gate) throws InterruptedException {
    for (long number = 1; ; Thread.sleep(20)) {
      try (Connection connection = source.getConnection()) {
        for (; ; number++) {
          long key = key(writer, number);
          String sql = WRITES[(int) (number % WRITES.length)].replace("KEY", Long.toString(key));
          if (gate == null) {
            FeedFixture.run(connection, sql);
          } else {
            gate.write(key, () -> FeedFixture.run(connection, sql));
          }
          COUNT.setVolatile(counts, writer * Long.BYTES, number);
          Thread.sleep(1);
        }
      } catch (SQLException serverIsDown) {
        // The same key is tried again.
      }
    }
  }
}
