package io.bloomgate.bench.dao;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.bloomgate.dao.Gate;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The ways to guard a DAO. */
@SuppressWarnings("NullAway") // It does not infer that a type argument is nullable.
final class Rivals {
  private Rivals() {}

  /** The usual wrapper, with the advantage of being told the exact number of keys. */
  static Rows guava(Rows dao, Ids ids, double rate) {
    BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), ids.rows(), rate);
    ids.all().forEach(filter::put);
    return new Rows() {
      @Override
      public @Nullable String find(long id) throws SQLException {
        return filter.mightContain(id) ? dao.find(id) : null;
      }

      @Override
      public void insert(long id) throws SQLException {
        filter.put(id);
        dao.insert(id);
      }
    };
  }

  static Rows lambdas(Rows dao, Gate<Long> gate) {
    return new Rows() {
      @Override
      public @Nullable String find(long id) throws SQLException {
        return gate.get(id, dao::find);
      }

      @Override
      public void insert(long id) throws SQLException {
        gate.write(id, () -> dao.insert(id));
      }
    };
  }

  static Rows wrapped(Rows dao, Gate<Long> gate) {
    return gate.wrap(Rows.class, dao).looksUp(Rows::find).writes(Rows::insert).build();
  }

  /** A DAO that takes no time, so that only the guard's own is left. */
  static Rows instant() {
    return new Rows() {
      @Override
      public @Nullable String find(long id) {
        return Ids.isStored(id) ? "" : null;
      }

      @Override
      public void insert(long id) {
        throw new UnsupportedOperationException("This DAO is only read");
      }
    };
  }
}
