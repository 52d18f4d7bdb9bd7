package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wrapped methods that store a generated key in the row that they are given. */
class WrappedWritesTest {
  static final class Row {
    Long id;

    Row(Long id) {
      this.id = id;
    }

    Long id() {
      return id;
    }
  }

  interface Mapper {
    void insert(Row row);

    void insertAll(List<Row> rows);

    void update(Row row);

    void rename(long from, long to);
  }

  private final FakeDao dao = new FakeDao(10);
  private final Gate<Long> gate = ready(dao.builder().soleWriter());
  private final List<Boolean> filteredDuringUpdate = new ArrayList<>();

  private final Mapper mapper =
      gate.wrap(
              Mapper.class,
              new Mapper() {
                private long next = 100;

                @Override
                public void insert(Row row) {
                  long id = dao.put(next++);
                  assertThat(skips(gate, id)).as("before the insert returns").isFalse();
                  row.id = id;
                }

                @Override
                public void insertAll(List<Row> rows) {
                  rows.forEach(this::insert);
                }

                @Override
                public void update(Row row) {
                  filteredDuringUpdate.add(skips(gate, 999L));
                }

                @Override
                public void rename(long from, long to) {
                  dao.rows.put(to, dao.rows.remove(from));
                }
              })
          .writes(Mapper::insert, Row::id)
          .writesAll(Mapper::insertAll, Row::id)
          .writes(Mapper::update, Row::id)
          .changesKey(Mapper::rename)
          .build();

  @AfterEach
  void close() {
    gate.close();
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(longs = {0, -1, 5, Long.MIN_VALUE})
  void generatedKeyIsFoundWhateverTheRowHadBefore(Long before) {
    for (int i = 0; i < 3; i++) {
      mapper.insert(new Row(before));
      mapper.insertAll(List.of(new Row(before), new Row(before)));
    }
    assertThat(dao.rows.keySet()).hasSize(19).noneMatch(id -> skips(gate, id));
    assertThat(skips(gate, 999L)).isTrue();
    assertThat(dao.scans).hasValue(1);
  }

  @Test
  void lookupsAreFilteredDuringAMethodThatHasLeftItsKeyAlone() {
    List.of(5L, 6L, 7L, 0L).forEach(id -> mapper.update(new Row(id)));
    assertThat(filteredDuringUpdate).containsExactly(false, true, true, false);
  }

  @Test
  void keyThatIsFilledInOnlyAtTheCommitIsFound() {
    try (Transaction unused = gate.transaction()) {
      mapper.update(new Row(0L));
      dao.put(100);
    }
    assertThat(skips(gate, 100L)).isFalse();
    gate.awaitFilters();
    assertThat(skips(gate, 100L)).isFalse();
    assertThat(skips(gate, 999L)).isTrue();
  }

  record Fixed(long id) {}

  interface Repository {
    Fixed save(Fixed row);

    long create(Fixed row);

    int insert(Fixed row);

    Optional<Repository> inTenant();
  }

  @Test
  void keyOfARowThatCannotChangeIsReadFromTheResult() {
    Repository plain =
        new Repository() {
          @Override
          public Fixed save(Fixed row) {
            return new Fixed(dao.put(100));
          }

          @Override
          public long create(Fixed row) {
            return dao.put(101);
          }

          @Override
          public int insert(Fixed row) {
            dao.put(row.id);
            return 1;
          }

          @Override
          public Optional<Repository> inTenant() {
            return Optional.of(this);
          }
        };
    Repository wrapped =
        gate.wrap(Repository.class, plain)
            .writes(Repository::save, Fixed::id)
            .writes(Repository::create, Fixed::id)
            .writes(Repository::insert, Fixed::id)
            .reads(Repository::inTenant)
            .build();
    wrapped.save(new Fixed(0));
    wrapped.create(new Fixed(0));
    wrapped.insert(new Fixed(-1));
    assertThat(dao.rows.keySet()).contains(100L, 101L, -1L).noneMatch(id -> skips(gate, id));
    assertThat(skips(gate, 999L)).isTrue();
    assertThat(wrapped.inTenant()).isPresent();
    assertThat(gate.whyPassingThrough().orElseThrow()).contains("inTenant");
  }

  @Test
  void changedKeyIsFound() {
    mapper.rename(1, 50);
    assertThat(gate.get(50L, dao::find)).isEqualTo("row 1");
  }

  interface Saver {
    void saveAll(Iterable<Long> ids);
  }

  @Test
  void iterableThatIsGoodForOnePassReachesBothTheGateAndTheDao() {
    Saver saver =
        gate.wrap(Saver.class, ids -> ids.forEach(dao::put))
            .<Long, List<Long>>writesAll(Saver::saveAll, id -> id)
            .build();
    Iterator<Long> once = List.of(-7L, -8L).iterator();
    saver.saveAll(() -> once);
    assertThat(gate.get(-7L, dao::find)).isNotNull();
    assertThat(gate.get(-8L, dao::find)).isNotNull();
  }
}
