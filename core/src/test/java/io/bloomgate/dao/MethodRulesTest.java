package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MethodRulesTest {
  record Row(long id) {}

  interface Base {
    long findCount(int id, long otherwise);

    void findAndLog(long id);

    void save(Object row);

    void clear();

    default void findOrSave(long id) {
      save(new Row(id));
    }
  }

  interface Redeclaring extends Base {
    @Override
    void findAndLog(long id);
  }

  private final FakeDao rows = new FakeDao(10);
  private final Gate<Long> gate =
      ready(rows.builder().soleWriter().autoCommit().cacheBytes(1 << 20));

  private final Redeclaring plain =
      new Redeclaring() {
        @Override
        public long findCount(int id, long otherwise) {
          return rows.find(id) == null ? otherwise : 1;
        }

        @Override
        public void findAndLog(long id) {
          rows.put(id);
        }

        @Override
        public void save(Object row) {
          rows.put(row instanceof Row known ? known.id : 99);
        }

        @Override
        public void clear() {
          rows.rows.clear();
        }
      };

  @AfterEach
  void close() {
    gate.close();
  }

  private <D extends Base> DaoWrapper<Long, D> byRules(Class<D> type) {
    return gate.wrap(type, type.cast(plain))
        .methodsOf(
            Base.class,
            rules ->
                rules
                    .looksUp("find.*")
                    .writes("save", Row.class, Row::id)
                    .addsNoKeys("clear")
                    .reads("find.*"));
  }

  @Test
  void noRuleOverridesAMethodsOwnWordOrTheBodyOfADefault() {
    Base dao = byRules(Base.class).writes(Base::findAndLog).build();
    dao.findAndLog(20);
    dao.findOrSave(21);
    assertThat(List.of(20L, 21L)).noneMatch(id -> skips(gate, id));
    assertThat(rows.scans).hasValue(1);
  }

  @Test
  void methodThatNoRuleCoversStaysUnclassified() {
    assertThatThrownBy(byRules(Redeclaring.class)::build)
        .hasMessageEndingWith(": Redeclaring.findAndLog(long)");
    var wrapper = gate.wrap(Base.class, plain);
    assertThatThrownBy(() -> wrapper.methodsOf(Base.class, rules -> rules.reads("find")))
        .hasMessageContaining("pattern find");
    assertThatThrownBy(() -> wrapper.methodsOf(List.class, rules -> {}))
        .hasMessageContaining("does not extend");
    assertThatThrownBy(wrapper.methodsOf(Base.class, rules -> rules.reads("find.*"))::build)
        .hasMessageEndingWith(": Base.clear(), Base.save(Object)");
  }

  @Test
  void writeOfSomethingElseThanARowIsOneOfUnknownKeys() {
    byRules(Base.class).build().save("no row");
    assertThat(skips(gate, 99L)).isFalse();
    gate.awaitFilters();
    assertThat(skips(gate, 99L)).isFalse();
    assertThat(skips(gate, 98L)).isTrue();
  }

  @Test
  void zeroIsCopiedOnlyForTheSameOtherNumbers() {
    Base dao = byRules(Base.class).build();
    assertThat(List.of(-1, -2, -3)).allMatch(id -> dao.findCount(id, 0) == 0);
    assertThat(rows.calls).hasValue(1);
    assertThat(dao.findCount(-1, 7)).isEqualTo(7);
    assertThat(dao.findCount(1, 0)).isOne();
  }

  @Test
  void writeThatAddsNoKeysEmptiesTheCacheAndCostsNoScan() {
    Base dao = byRules(Base.class).build();
    CachedLookup<Long, String, RuntimeException> cached = gate.cached(rows::find, String::length);
    assertThat(List.of(1L, 1L, 1L)).allMatch(id -> cached.get(id) != null);
    assertThat(gate.stats().cacheHits()).isPositive();
    try (Transaction unused = gate.transaction()) {
      dao.clear();
      assertThat(skips(gate, -1L)).isTrue();
    }
    assertThat(cached.get(1L)).isNull();
    assertThat(rows.scans).hasValue(1);
  }
}
