package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bloomgate.Codec;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A gate on two columns of a table, of which one ignores case. */
class CompositeKeysTest {
  private record Login(int tenant, String name) {
    Login {
      if ("".equals(name)) {
        throw new IllegalArgumentException("A login needs a name");
      }
    }
  }

  private final JdbcDataSource source = new JdbcDataSource();
  private Session session;

  @BeforeEach
  void createTable() throws SQLException {
    source.setUrl("jdbc:h2:mem:composite");
    session = new Session(source);
    session.run(
        "CREATE TABLE logins (tenant INT, name VARCHAR_IGNORECASE, mail VARCHAR,"
            + " PRIMARY KEY (tenant, name))");
    put(new Login(1, "Ada"), "ada@one");
  }

  @AfterEach
  void dropDatabase() throws SQLException {
    session.close();
  }

  private Object put(Login key, String mail) throws SQLException {
    return session.run("MERGE INTO logins VALUES (?, ?, ?)", key.tenant, key.name, mail);
  }

  private Object delete(Login key) throws SQLException {
    return session.run("DELETE FROM logins WHERE tenant = ? AND name = ?", key.tenant, key.name);
  }

  private Object find(Login key) throws SQLException {
    return session.run(
        "SELECT mail FROM logins WHERE tenant = ? AND name = ?", key.tenant, key.name);
  }

  /** Returns the keys as the table spells them, as a query with {@code IN} would. */
  private Map<Login, Object> findAll(List<Login> keys) throws SQLException {
    Map<Login, Object> found = new HashMap<>();
    for (Login key : keys) {
      String query = "SELECT name FROM logins WHERE tenant = ? AND name = ?";
      if (session.run(query, key.tenant, key.name) instanceof String name) {
        found.put(new Login(key.tenant, name), find(key));
      }
    }
    return found;
  }

  private void scan(Consumer<Login> sink) throws SQLException {
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT tenant, name FROM logins")) {
      while (rows.next()) {
        sink.accept(new Login(rows.getInt(1), rows.getString(2)));
      }
    }
  }

  private static <K> GateBuilder<K> builder(Codec<K> codec, KeyScan<K> keys) {
    return Gate.builder(codec)
        .keys(keys)
        .soleWriter()
        .autoCommit()
        .checksPerSecond(0)
        .falsePositiveRate(1e-6);
  }

  private GateBuilder<Login> logins() {
    return builder(Codec.record(Login.class), this::scan);
  }

  @Test
  void gateOnATextPartMustBeToldHowItCompares() {
    assertThatIllegalStateException()
        .isThrownBy(logins()::build)
        .withMessageContainingAll("Login(int, String)", "exactKeys()", "textNormalizer(...)");
    assertThatIllegalStateException()
        .isThrownBy(builder(Codec.tuple(Codec.utf8()), sink -> {})::build)
        .withMessageContaining("tuple(String)");
  }

  @Test
  void gateWithNoTextPartNeedsNoSettingAndTakesNoTextNormalizer() {
    GateBuilder<List<?>> pairs =
        builder(Codec.tuple(Codec.int64(), Codec.int32()), sink -> sink.accept(List.of(1L, 2)));
    try (Gate<List<?>> gate = ready(pairs)) {
      assertThat(skips(gate, List.of(1, 2))).isFalse();
      assertThat(skips(gate, List.of(2L, 1))).isTrue();
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> pairs.textNormalizer(TextKeys::fold))
        .withMessageContaining("with a text part");
  }

  @Test
  void everySpellingGetsTheDatabasesAnswerThroughFilterAndCache() throws SQLException {
    // The database tells the accent apart, and the normalizer makes an empty name of the space.
    List<String> names = List.of("ada", "Ada", "ADA", "adá", "ada ", "bob", "BOB", " ");
    Random random = new Random(Long.getLong("bloomgate.seed", 1));
    try (Gate<Login> gate = ready(logins().textNormalizer(TextKeys::fold).cacheBytes(1 << 20))) {
      CachedLookup<Login, Object, SQLException> mails = gate.cached(this::find, mail -> 16);
      for (int step = 0; step < 3000; step++) {
        Login key = new Login(random.nextInt(4), names.get(random.nextInt(names.size())));
        String mail = "mail " + step;
        switch (random.nextInt(30)) {
          case 0 -> gate.write(key, () -> put(key, mail));
          case 1, 2 -> gate.delete(key, () -> delete(key));
          default -> assertThat(mails.get(key)).as("%s at step %s", key, step).isEqualTo(find(key));
        }
        if (step % 1000 == 999) {
          rebuild(gate);
        }
      }
      assertThat(gate.stats().skipped()).isPositive();
      assertThat(gate.stats().cacheHits()).isPositive();
    }
  }

  @Test
  void batchThatAsksForTwoSpellingsCachesNeitherAsAbsent() throws SQLException {
    Login stored = new Login(1, "Ada");
    Login other = new Login(1, "ADA");
    try (Gate<Login> gate = ready(logins().textNormalizer(TextKeys::fold).cacheBytes(1 << 20))) {
      CachedLookup<Login, Object, SQLException> mails = gate.cached(this::find, mail -> 16);
      for (int i = 0; i < 3; i++) {
        mails.getAll(List.of(stored, other), this::findAll);
        assertThat(mails.get(other)).isEqualTo("ada@one");
        gate.write(stored, () -> put(stored, "ada@one"));
      }
    }
  }

  @Test
  void normalizerOfTheWholeKeyCanTreatEachPartInItsOwnWay() {
    GateBuilder<List<?>> files =
        builder(
                Codec.tuple(Codec.utf8(), Codec.utf8()),
                sink -> sink.accept(List.of("Host", "/Path")))
            .textNormalizer(TextKeys::fold)
            .normalizer(key -> List.of(TextKeys.fold((String) key.get(0)), key.get(1)));
    try (Gate<List<?>> gate = ready(files)) {
      assertThat(skips(gate, List.of("HOST", "/Path"))).isFalse();
      assertThat(skips(gate, List.of("Host", "/path"))).isTrue();
    }
    try (Gate<List<?>> gate = ready(files.textNormalizer(TextKeys::fold))) {
      assertThat(skips(gate, List.of("HOST", "/PATH"))).isFalse();
    }
    try (Gate<List<?>> gate = ready(files.exactKeys())) {
      assertThat(skips(gate, List.of("HOST", "/Path"))).isTrue();
    }
  }

  @Test
  void keyWithANullPartIsLookedUpInTheBackendAndNotWritten() throws SQLException {
    Login nameless = new Login(1, null);
    try (Gate<Login> gate = ready(logins().textNormalizer(TextKeys::fold))) {
      assertThat(skips(gate, nameless)).isFalse();
      assertThatIllegalArgumentException()
          .isThrownBy(() -> gate.write(nameless, () -> delete(new Login(1, "Ada"))))
          .withMessageContaining("is null");
    }
    assertThat(find(new Login(1, "Ada"))).isNotNull();
  }

  private record LineKey(long order, Integer line) {}

  static final class Line {
    Integer number;

    Line(Integer number) {
      this.number = number;
    }
  }

  interface Lines {
    /** Stores a generated number in the row, unless it has one. */
    void insert(Line row);

    /** Returns the generated number. */
    int append(LineKey key);
  }

  @Test
  void partThatTheBackendGeneratesIsNeverAbsent() {
    try (Gate<LineKey> gate = ready(builder(Codec.record(LineKey.class), sink -> {}))) {
      Lines backend =
          new Lines() {
            private int next = 10;

            @Override
            public void insert(Line row) {
              if (row.number == null || row.number == 0) {
                row.number = next++;
              }
              assertThat(skips(gate, new LineKey(7, row.number))).isFalse();
            }

            @Override
            public int append(LineKey key) {
              return next++;
            }
          };
      Lines lines =
          gate.wrap(Lines.class, backend)
              .writes(Lines::insert, (Line row) -> new LineKey(7, row.number))
              .writes(Lines::append, (LineKey key) -> key)
              .build();

      lines.insert(new Line(1));
      lines.insert(new Line(null));
      lines.insert(new Line(0));
      lines.append(new LineKey(7, 0));

      for (int number : List.of(1, 10, 11, 12)) {
        assertThat(skips(gate, new LineKey(7, number))).isFalse();
      }
      assertThat(skips(gate, new LineKey(7, 13))).isTrue();
    }
  }
}
