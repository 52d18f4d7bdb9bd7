package io.bloomgate.bench.dao;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The DAO that every rival offers. */
interface Rows {
  @Nullable String find(long id) throws SQLException;

  void insert(long id) throws SQLException;
}
