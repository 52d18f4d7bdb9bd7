package io.bloomgate.springtx;

import static io.bloomgate.springtx.App.ABSENT;
import static io.bloomgate.springtx.App.in;
import static io.bloomgate.springtx.App.rebuild;
import static io.bloomgate.springtx.App.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.testing.Eventually;
import java.util.List;
import java.util.function.Function;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.SelectKey;
import org.apache.ibatis.exceptions.PersistenceException;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** Wrapped mappers of MyBatis and MyBatis-Plus, on MariaDB. */
class MyBatisTest {
  /** With a primitive id, a new row's is 0. */
  public static class Row {
    public long id;
    public String name;

    static Row of(long id, String name) {
      Row row = new Row();
      row.id = id;
      row.name = name;
      return row;
    }
  }

  public interface Rows {
    String VALUES =
        " INTO users VALUES <foreach collection='list' item='r' separator=','>(#{r.id}, #{r.name})"
            + "</foreach>";

    @Select("SELECT * FROM users WHERE id = #{id}")
    Row findById(long id);

    @Select("SELECT COUNT(*) FROM users WHERE id = #{id}")
    int countById(int id);

    @Insert("INSERT INTO users (name) VALUES (#{name})")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insert(Row row);

    @Insert("INSERT INTO users (name) VALUES (#{name})")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    void insertQuietly(Row row);

    @Insert("INSERT INTO users (name) VALUES (#{name})")
    @SelectKey(
        statement = "SELECT LAST_INSERT_ID()",
        keyProperty = "id",
        before = false,
        resultType = long.class)
    void insertThenSelect(Row row);

    @Insert("INSERT INTO users VALUES (#{id}, #{name})")
    @SelectKey(
        statement = "SELECT MAX(id) + 50 FROM users",
        keyProperty = "id",
        before = true,
        resultType = long.class)
    int insertAfterSelect(Row row);

    @Insert("INSERT INTO users VALUES (#{id}, #{name})")
    void insertAsGiven(Row row);

    @Insert("<script>INSERT" + VALUES + "</script>")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insertAll(List<Row> rows);

    @Insert(
        "<script>INSERT INTO users (name) VALUES <foreach collection='list' item='r' separator=','>(#{r.name})</foreach></script>")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insertCopies(List<Row> rows);

    @Insert("<script>INSERT IGNORE" + VALUES + "</script>")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insertOrIgnore(List<Row> rows);

    @Insert("<script>INSERT" + VALUES + " ON DUPLICATE KEY UPDATE name = VALUES(name)</script>")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insertOrUpdate(List<Row> rows);

    @Insert("INSERT INTO users (name) VALUES ('first'); INSERT INTO users (name) VALUES (#{name})")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insertTwice(Row row);

    default Row findOrCreate(long id) {
      Row found = findById(id);
      if (found == null) {
        insertAsGiven(Row.of(id, "created" + id));
      }
      return found;
    }
  }

  private App app;

  @AfterEach
  void close() throws Exception {
    app.close();
  }

  private static Rows wrap(Gate<Long> gate, Rows mapper) {
    return gate.wrap(Rows.class, mapper)
        .methodsOf(
            Rows.class,
            rules -> rules.looksUp("(find|count).*").writes("insert.*", Row.class, row -> row.id))
        .build();
  }

  private SqlSessionFactory sessions() {
    return App.sessions(app.pool, Rows.class, false);
  }

  private Rows mapper(ExecutorType executor) {
    return new SqlSessionTemplate(sessions(), executor).getMapper(Rows.class);
  }

  private static Row row(String name) {
    return Row.of(0, name);
  }

  private void assertNoneMissedAndFiltering(Gate<Long> gate) {
    assertThat(app.committedIds()).noneMatch(id -> skips(gate, id));
    Eventually.await("filtering", () -> skips(gate, ABSENT));
    assertThat(app.committedIds()).noneMatch(id -> skips(gate, id));
  }

  private void assertNoScanSince(long rebuilds, Gate<Long> gate) {
    assertThat(skips(gate, ABSENT)).as(gate.whyPassingThrough().toString()).isTrue();
    assertThat(app.committedIds()).noneMatch(id -> skips(gate, id));
    assertThat(gate.stats().rebuilds()).isEqualTo(rebuilds);
  }

  @ParameterizedTest
  @CsvSource({"mariadb, &returnMultiValuesGeneratedIds=true, true", "mysql, '', false"})
  void keyThatLandsInTheRowCostsNoScan(String driver, String options, boolean autoCommit)
      throws Exception {
    app = new App(driver, options, config -> {});
    Gate<Long> gate = app.gate(builder -> autoCommit ? builder.autoCommit() : builder);
    Rows rows = wrap(gate, mapper(ExecutorType.SIMPLE));
    long rebuilds = gate.stats().rebuilds();

    rows.insert(row("a"));
    rows.insertQuietly(row("b"));
    rows.insertThenSelect(row("c"));
    rows.insertAfterSelect(row("d"));
    rows.insertAll(List.of(row("e"), row("f"), row("g")));
    assertThatThrownBy(() -> rows.insert(row("a"))).isInstanceOf(DuplicateKeyException.class);
    assertThatThrownBy(() -> rows.insertAll(List.of(row("h"), row("a"))))
        .isInstanceOf(DuplicateKeyException.class);
    try (SqlSession session = sessions().openSession(true)) {
      assertThatThrownBy(() -> wrap(gate, session.getMapper(Rows.class)).insertQuietly(row("a")))
          .isInstanceOf(PersistenceException.class);
    }

    assertThat(app.committedIds()).hasSize(17);
    assertNoScanSince(rebuilds, gate);
  }

  @ParameterizedTest
  @CsvSource({
    "mariadb, '', false",
    "mariadb, &returnMultiValuesGeneratedIds=true, true",
    "mysql, '', true"
  })
  void keysThatTheDriverMisreportsAreFound(String driver, String options, boolean autoCommit)
      throws Exception {
    app = new App(driver, options, config -> {});
    Gate<Long> gate = app.gate(builder -> autoCommit ? builder.autoCommit() : builder);
    Rows rows = wrap(gate, mapper(ExecutorType.SIMPLE));

    List<Runnable> writes =
        List.of(
            () -> rows.insertCopies(List.of(Row.of(1, "x"), Row.of(2, "y"), Row.of(3, "z"))),
            () -> rows.insertAll(List.of(row("a"), Row.of(1000, "b"), row("c"))),
            () -> rows.insertOrIgnore(List.of(row("user1"), row("d"), row("user2"), row("e"))),
            () -> rows.insertOrUpdate(List.of(row("user1"), row("f"), row("user2"), row("g"))));
    for (Runnable write : writes) {
      write.run();
      assertNoneMissedAndFiltering(gate);
    }
    assertThat(app.committedIds()).hasSize(20).contains(1001L);
  }

  @Test
  void statementThatLandedBeforeADuplicateIsFoundOnceItsUnseenTransactionEnds() throws Exception {
    app = new App("mariadb", "&allowMultiQueries=true", config -> {});
    Gate<Long> gate = app.gate(builder -> builder);
    Rows rows = wrap(gate, mapper(ExecutorType.SIMPLE));

    in(
        new DataSourceTransactionManager(app.pool),
        PROPAGATION_REQUIRED,
        status -> {
          assertThatThrownBy(() -> rows.insertTwice(row("user1")))
              .isInstanceOf(DuplicateKeyException.class);
          rebuild(gate);
          assertThat(rows.findById(11).name).isEqualTo("first");
        });

    assertThat(app.committedIds()).contains(11L);
    assertNoneMissedAndFiltering(gate);
  }

  @Test
  void statementOfUnknownKeysEndsNoFilteringWhetherOrNotItFails() throws Exception {
    app = new App("mariadb", "&allowMultiQueries=true", config -> {});
    Gate<Long> gate = app.gate(builder -> builder);
    Rows rows =
        gate.wrap(Rows.class, mapper(ExecutorType.SIMPLE))
            .methodsOf(Rows.class, rules -> rules.reads(".*ById").writesUnknownKeys("insert.*"))
            .build();

    rows.insert(row("a"));
    assertThatThrownBy(() -> rows.insertTwice(row("a"))).isInstanceOf(DuplicateKeyException.class);

    assertThat(app.committedIds()).hasSize(12);
    assertNoneMissedAndFiltering(gate);
  }

  @Test
  void countsIntKeysAndDefaultMethodsGoThroughTheGate() throws Exception {
    app = new App();
    Gate<Long> gate = app.gate(GateBuilder::autoCommit);
    Rows rows = wrap(gate, mapper(ExecutorType.SIMPLE));

    for (int id = 100; id < 110; id++) {
      assertThat(rows.countById(id)).isZero();
      assertThat(rows.findOrCreate(id)).isNull();
      assertThat(rows.countById(id)).isOne();
      assertThat(rows.findOrCreate(id).id).isEqualTo(id);
    }
    // Each method's first absent lookup shows how it says so.
    assertThat(gate.stats().skipped()).isEqualTo(18);
  }

  @Test
  void defaultMethodBehindSpringsAdviceMustBeClassified() throws Exception {
    app = new App();
    Gate<Long> gate = app.gate(GateBuilder::autoCommit);
    Rows advised = (Rows) new ProxyFactory(mapper(ExecutorType.SIMPLE)).getProxy();
    var wrapper =
        gate.wrap(Rows.class, advised)
            .methodsOf(
                Rows.class,
                rules -> rules.looksUp(".*ById").writes("insert.*", Row.class, row -> row.id));

    assertThatThrownBy(wrapper::build).hasMessageEndingWith(": Rows.findOrCreate(long)");
    Rows rows = wrapper.writes(Rows::findOrCreate).build();
    long rebuilds = gate.stats().rebuilds();
    rows.findOrCreate(50);
    assertThatThrownBy(() -> rows.insert(row("user1"))).isInstanceOf(DuplicateKeyException.class);
    assertNoScanSince(rebuilds, gate);
  }

  @Test
  void sessionsOwnCacheHidesNoGeneratedKey() throws Exception {
    app = new App();
    Gate<Long> gate = app.gate(GateBuilder::autoCommit);
    try (SqlSession session = sessions().openSession(true)) {
      Rows rows = wrap(gate, session.getMapper(Rows.class));
      assertThat(rows.findById(11)).isNull();
      rows.insertThenSelect(row("a"));
      rows.insertThenSelect(row("b"));
      assertThat(rows.findById(11).name).isEqualTo("a");
      assertThat(rows.findById(12).name).isEqualTo("b");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 5})
  void batchThatIsFlushedAtTheCommitIsFound(long idBefore) throws Exception {
    app = new App();
    Gate<Long> gate = app.following(app.pool);
    Rows rows = wrap(gate, mapper(ExecutorType.BATCH));
    DataSourceTransactionManager manager = new DataSourceTransactionManager(app.pool);
    long rebuilds = gate.stats().rebuilds();

    rows.insertQuietly(row("outside a transaction"));
    in(manager, PROPAGATION_REQUIRED, status -> rows.insertAsGiven(Row.of(50, "given")));
    assertNoScanSince(rebuilds, gate);

    Rows fresh = wrap(gate, mapper(ExecutorType.BATCH));
    in(
        manager,
        PROPAGATION_REQUIRED,
        status -> {
          fresh.insertQuietly(Row.of(idBefore, "a"));
          fresh.insertQuietly(Row.of(idBefore, "b"));
          rebuild(gate);
        });
    assertThat(app.committedIds()).hasSize(14);
    assertNoneMissedAndFiltering(gate);
  }

  @Test
  void batchOutsideAnyKnownTransactionIsNotTakenForCommitted() throws Exception {
    app = new App();
    Gate<Long> gate = app.gate(GateBuilder::autoCommit);
    try (SqlSession session = sessions().openSession(ExecutorType.BATCH, true)) {
      Rows rows = wrap(gate, session.getMapper(Rows.class));
      rows.insertAsGiven(Row.of(50, "given"));
      rebuild(gate);
      session.flushStatements();
      assertThat(skips(gate, 50)).isFalse();
      assertThat(skips(gate, ABSENT)).isTrue();

      rows.insertQuietly(row("generated"));
      rebuild(gate);
      session.flushStatements();
      assertThat(skips(gate, 51)).isFalse();
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("waits in a batch");
    }
  }

  @TableName("users")
  public static class Auto {
    @TableId(type = IdType.AUTO)
    public Long id;

    public String name;
  }

  @TableName("users")
  public static class Assigned {
    @TableId(type = IdType.ASSIGN_ID)
    public Long id;

    public String name;
  }

  public interface Autos extends BaseMapper<Auto> {
    default boolean has(long id) {
      return selectById(id) != null;
    }
  }

  public interface Assigneds extends BaseMapper<Assigned> {}

  private <R, M extends BaseMapper<R>> M checkBaseMapper(
      Class<M> type, Class<R> rowType, Function<String, R> named, Function<R, Long> idOf) {
    Gate<Long> gate = app.following(app.pool);
    M plain = new SqlSessionTemplate(App.sessions(app.pool, type, true)).getMapper(type);
    assertThatThrownBy(gate.wrap(type, plain)::build)
        .hasMessageContaining("BaseMapper.insert(Collection)")
        .hasMessageNotContaining("has(");
    M users =
        gate.wrap(type, plain)
            .methodsOf(
                BaseMapper.class,
                rules ->
                    rules
                        .looksUp("selectById")
                        .looksUpAll("selectByIds|selectBatchIds", rowType, idOf)
                        .writes("insert.*", rowType, idOf)
                        .addsNoKeys("update.*|delete.*")
                        .reads("select.*|exists"))
            .build();
    long rebuilds = gate.stats().rebuilds();

    R first = named.apply("a");
    users.insert(first);
    users.insert(List.of(named.apply("b"), named.apply("c")));
    users.insertOrUpdate(named.apply("d"));
    users.insertOrUpdate(List.of(first, named.apply("e")));
    users.updateById(first);
    assertThat(users.deleteById(2)).isOne();
    assertThatThrownBy(() -> users.insert(named.apply("a")))
        .isInstanceOf(DuplicateKeyException.class);
    assertThat(app.committedIds()).hasSize(14);
    assertNoScanSince(rebuilds, gate);

    assertThat(users.selectById(500L)).isNull();
    assertThat(users.selectByIds(List.of(500L))).isEmpty();
    long skipped = gate.stats().skipped();
    assertThat(List.of(1, 1L, "1", "01", " 1", "1x", 1.0))
        .allMatch(id -> users.selectById(id) != null);
    assertThat(List.of(501, 501L, "501")).allMatch(id -> users.selectById(id) == null);
    assertThat(users.selectByIds(List.of(1, 501, "3", "04"))).hasSize(3);
    assertThat(gate.stats().skipped() - skipped).isEqualTo(4);

    assertThatThrownBy(() -> users.insert(List.of(named.apply("f"), named.apply("a")), 1))
        .hasMessageContaining("Duplicate");
    assertNoneMissedAndFiltering(gate);
    return users;
  }

  @Test
  void baseMapperWithAutoIdsIsClassifiedByARule() throws Exception {
    app = new App();
    Function<String, Auto> named =
        name -> {
          Auto row = new Auto();
          row.name = name;
          return row;
        };
    assertThat(checkBaseMapper(Autos.class, Auto.class, named, row -> row.id).has(1)).isTrue();
  }

  @Test
  void baseMapperWithAssignedIdsIsClassifiedByARule() throws Exception {
    app = new App();
    Function<String, Assigned> named =
        name -> {
          Assigned row = new Assigned();
          row.name = name;
          return row;
        };
    Assigneds users = checkBaseMapper(Assigneds.class, Assigned.class, named, row -> row.id);
    assertThat(users.selectCount(null)).isGreaterThanOrEqualTo(14);
  }
}
