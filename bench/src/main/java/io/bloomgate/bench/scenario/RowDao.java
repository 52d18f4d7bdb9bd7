package io.bloomgate.bench.scenario;

import java.sql.SQLException;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The DAO that every contender offers. Absent ids lie between the stored ones. */
public interface RowDao {
  int ID_GAP = 1024;

  /** A DAO that takes no time, so that only the time of what stands in front of it is left. */
  RowDao INSTANT =
      new RowDao() {
        @Override
        public @Nullable String find(Long id) {
          return id % ID_GAP == 0 ? "" : null;
        }

        @Override
        public void write(Long id) {}
      };

  @Nullable String find(Long id) throws SQLException;

  void write(Long id) throws SQLException;

  static long idOf(long row) {
    return row * ID_GAP;
  }

  static LongStream ids(int rows) {
    return LongStream.range(0, rows).map(RowDao::idOf);
  }
}
