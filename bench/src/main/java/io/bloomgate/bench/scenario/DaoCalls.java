package io.bloomgate.bench.scenario;

import com.google.common.collect.Iterators;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.dao.Gate;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The ways to guard a {@link RowDao}, and the work that they are timed on. */
@SuppressWarnings("NullAway") // It does not infer that a type argument is nullable.
public final class DaoCalls {
  private DaoCalls() {}

  /** The usual wrapper, with the advantage of being told the exact number of keys. */
  static RowDao behindGuava(RowDao dao, int rows, double rate) {
    BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), rows, rate);
    RowDao.ids(rows).forEach(filter::put);
    return new RowDao() {
      @Override
      public @Nullable String find(Long id) throws SQLException {
        return filter.mightContain(id) ? dao.find(id) : null;
      }

      @Override
      public void write(Long id) throws SQLException {
        filter.put(id);
        dao.write(id);
      }
    };
  }

  /** Calls the gate directly, with lambdas. */
  public static RowDao behind(Gate<Long> gate, RowDao dao) {
    return new RowDao() {
      @Override
      public @Nullable String find(Long id) throws SQLException {
        return gate.get(id, dao::find);
      }

      @Override
      public void write(Long id) throws SQLException {
        gate.write(id, () -> dao.write(id));
      }
    };
  }

  static RowDao wrapped(Gate<Long> gate, RowDao dao) {
    return gate.wrap(RowDao.class, dao).looksUp(RowDao::find).writes(RowDao::write).build();
  }

  /** Looks up random ids. Each thread's step takes the next of {@code daos}. */
  public static Work lookups(List<RowDao> daos, int rows, boolean present, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Iterator<RowDao> next = Iterators.cycle(daos);
    return new Work(
        operations -> {
          RowDao dao = next.next();
          Long[] ids = new Long[operations];
          Arrays.setAll(
              ids,
              i ->
                  RowDao.idOf(random.nextInt(rows))
                      + (present ? 0 : random.nextInt(1, RowDao.ID_GAP)));
          return () -> lookUp(dao, ids, present);
        });
  }

  private static void lookUp(RowDao dao, Long[] ids, boolean present) throws SQLException {
    for (Long id : ids) {
      if ((dao.find(id) != null) != present) {
        throw new BenchException("wrong answer for id %d", id);
      }
    }
  }

  public static Work writes(RowDao dao, LongSupplier rows) {
    return new Work(
        operations -> {
          Long[] ids = new Long[operations];
          Arrays.setAll(ids, i -> RowDao.idOf(rows.getAsLong()));
          return () -> {
            for (Long id : ids) {
              dao.write(id);
            }
          };
        });
  }
}
