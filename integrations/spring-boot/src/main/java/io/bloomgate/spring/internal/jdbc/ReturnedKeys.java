package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.spring.internal.gate.ColumnWrite;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys that the server chose from a write's result, as the application moves through it.
 * Lookups pass through from when the rows can be seen until the last is read. If the result lacks a
 * column or may not have been read whole, the keys are unknown.
 */
final class ReturnedKeys {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  private static final ProxyClass<ResultSet> PROXIES =
      new ProxyClass<>(
          ResultSet.class, ProxyClass.named("next", "close").or(WatchedObject::mayExposeDriver));

  private final WatchedConnection owner;
  private final List<ColumnWrite<?>> columns;

  // Changed under the owner's lock.
  private boolean finished;

  private @Nullable Rows rows;

  /** {@code commitsAtOnce} says that others can see the rows before the statement returns. */
  ReturnedKeys(WatchedConnection owner, List<ColumnWrite<?>> columns, boolean commitsAtOnce) {
    this.owner = owner;
    this.columns = columns;
    if (commitsAtOnce) {
      rowsExist();
    }
  }

  void rowsExist() {
    synchronized (owner) {
      if (!finished) {
        columns.forEach(column -> column.expectKeys());
      }
    }
  }

  void finish(boolean complete) {
    finished = true;
    for (ColumnWrite<?> column : columns) {
      if (!complete) {
        column.addUnknownKeys();
      }
      column.keysAdded();
    }
  }

  /** Returns what the application is to get in place of a result of the statement. */
  ResultSet observe(ResultSet result, Statement statement) throws SQLException {
    // A second handle on the cursor could move it past a row.
    if (rows != null || result.getType() != ResultSet.TYPE_FORWARD_ONLY) {
      owner.finishReturnedKeys(this, false);
      return WatchedResultSet.of(owner, statement, result);
    }
    int[] positions = new int[columns.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = positionOf(columns.get(i).column.target.column(), result.getMetaData());
    }
    rows = new Rows(result, statement, positions);
    return PROXIES.of(rows);
  }

  private static int positionOf(String column, ResultSetMetaData result) throws SQLException {
    int position = result.getColumnCount();
    while (position > 0 && !result.getColumnLabel(position).equals(column)) {
      position--;
    }
    return position;
  }

  /** Reads the rows that the application has left, as it is about to close them. */
  void close() {
    try {
      boolean more = rows != null;
      while (more && rows != null && !finished) {
        more = rows.next();
      }
    } catch (SQLException e) {
      LOG.debug("The rest of a write's result could not be read", e);
    } finally {
      owner.finishReturnedKeys(this, false);
    }
  }

  private final class Rows extends WatchedResultSet {

    /** Zero for a column that the result lacks. */
    private final int[] positions;

    Rows(ResultSet target, Statement statement, int[] positions) {
      super(ReturnedKeys.this.owner, statement, target);
      this.positions = positions;
    }

    @Override
    @Nullable Object handle(Object proxy, Method method, Object[] arguments) throws Throwable {
      return switch (method.getName()) {
        case "next" -> next();

        case "close" -> {
          close();
          yield forward(method, arguments);
        }
        default -> super.handle(proxy, method, arguments);
      };
    }

    boolean next() throws SQLException {
      boolean found = target.next();
      synchronized (owner) {
        for (int i = 0; i < positions.length && !finished; i++) {
          if (positions[i] == 0) {
            columns.get(i).addUnknownKeys();
          } else if (found) {
            add(columns.get(i), positions[i]);
          }
        }
      }
      if (!found) {
        owner.finishReturnedKeys(ReturnedKeys.this, true);
      }
      return found;
    }

    private void add(ColumnWrite<?> column, int position) throws SQLException {
      try {
        column.add(target.getObject(position));
      } catch (SQLException | RuntimeException | Error e) {
        column.addUnknownKeys();
        throw e;
      }
    }
  }
}
