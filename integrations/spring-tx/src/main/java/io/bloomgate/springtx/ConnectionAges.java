package io.bloomgate.springtx;

import io.bloomgate.dao.TransactionSource.Tracker;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.DataSourceUtils;

/**
 * Says how old a transaction can be.
 *
 * <p>The gate first hears of a transaction at its first gated call. It may have taken its snapshot
 * long before, and still see a row that a newer filter has shed. But a connection runs one
 * transaction at a time. So once one has ended, any moment within it is earlier than all later ones
 * on that connection. After a new filter, each connection thus has one transaction that passes
 * through, and the following ones are filtered. A thread would not do in a connection's place,
 * since it can suspend an old transaction and run newer ones.
 */
final class ConnectionAges {
  /** How Spring's lazy proxy describes itself until it has fetched a connection. */
  private static final String NOT_FETCHED = "Lazy Connection proxy for target DataSource";

  private final Tracker gate;
  private final Map<Connection, Long> moments = Collections.synchronizedMap(new WeakHashMap<>());

  ConnectionAges(Tracker gate) {
    this.gate = gate;
  }

  /** Returns a moment before the first statement of the holder's transaction. */
  long notBefore(ConnectionHolder holder) {
    try {
      Connection physical = physical(holder);
      return physical == null ? gate.now() : moments.getOrDefault(physical, Tracker.LONG_AGO);
    } catch (SQLException | RuntimeException broken) {
      return Tracker.LONG_AGO;
    }
  }

  /** Notes that a transaction which was open at that moment has ended. */
  void ended(Connection physical, long moment) {
    moments.put(physical, moment);
  }

  /** Returns what is behind the pool's handle, or null if no connection has been fetched yet. */
  static @Nullable Connection physical(ConnectionHolder holder) throws SQLException {
    Connection handle = holder.getConnection();
    if (handle instanceof ConnectionProxy && handle.toString().startsWith(NOT_FETCHED)) {
      return null;
    }
    Connection pooled = DataSourceUtils.getTargetConnection(handle);
    Connection unwrapped = pooled.unwrap(Connection.class);
    return unwrapped != null ? unwrapped : pooled;
  }
}
