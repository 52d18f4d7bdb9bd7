package io.bloomgate.spring.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.spring.internal.sql.SqlEffects.Source;
import io.bloomgate.spring.internal.sql.SqlEffects.Trait;
import io.bloomgate.spring.support.App;
import java.sql.Connection;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlAnalyzerTest {
  private static final String SCHEMA =
      """
      CREATE EXTENSION "uuid-ossp";
      CREATE TABLE team (id bigint PRIMARY KEY, name text);
      CREATE TABLE member (id bigserial, email text, name text, tags text[],
        team bigint REFERENCES team ON UPDATE CASCADE ON DELETE SET NULL);
      CREATE FUNCTION add_member() RETURNS int LANGUAGE sql
        BEGIN ATOMIC INSERT INTO member (name) VALUES ('n'); SELECT 1; END;

      CREATE FUNCTION calm() RETURNS int STABLE LANGUAGE sql AS 'SELECT add_member()';
      CREATE FUNCTION dynamic() RETURNS void LANGUAGE plpgsql AS $$BEGIN EXECUTE 'SELECT 1'; END$$;
      CREATE FUNCTION adds() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM add_member(); RETURN NULL; END';
      CREATE FUNCTION counts() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN UPDATE member SET name = NEW.v; INSERT INTO log (v) VALUES (NEW.v); RETURN NULL; END';
      CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.name := coalesce(NEW.email, NEW.name); RETURN NEW; END';
      CREATE TRIGGER tidy BEFORE INSERT OR UPDATE ON member FOR EACH ROW EXECUTE FUNCTION tidy();
      CREATE TABLE log (id uuid DEFAULT uuid_generate_v4(), v text);
      CREATE TABLE counted (v text);
      CREATE TRIGGER t AFTER INSERT ON counted FOR EACH ROW EXECUTE FUNCTION counts();
      CREATE TABLE parent (id int PRIMARY KEY);
      CREATE TABLE child (id int REFERENCES parent ON DELETE CASCADE);
      CREATE TRIGGER t AFTER DELETE OR TRUNCATE ON child EXECUTE FUNCTION adds();
      CREATE TABLE defaulted (v int DEFAULT add_member(), w int);
      CREATE TABLE checked (v int CHECK (v > add_member()));
      CREATE TABLE guarded (v int);
      CREATE POLICY p ON guarded USING (v = add_member());
      CREATE TABLE ruled (v int);
      CREATE RULE r AS ON INSERT TO ruled DO ALSO INSERT INTO member (id) VALUES (NEW.v);
      CREATE VIEW members AS SELECT * FROM member;
      CREATE VIEW busy AS SELECT calm();
      CREATE TABLE event (k bigint) PARTITION BY RANGE (k);
      CREATE TABLE event_low PARTITION OF event FOR VALUES FROM (0) TO (9);
      CREATE TABLE "Login" (handle text, v int);
      CREATE FUNCTION lowers() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.handle := lower(NEW.handle); RETURN NEW; END';
      CREATE TRIGGER t BEFORE UPDATE ON "Login" FOR EACH ROW EXECUTE FUNCTION lowers();
      """;

  private static final List<TableColumn> TARGETS =
      List.of(
          new TableColumn("member", "id"),
          new TableColumn("member", "email"),
          new TableColumn("member", "team"),
          new TableColumn("event", "k"),
          new TableColumn("Login", "handle"));

  private static SqlAnalyzer analyzer;

  @BeforeEach
  void readCatalog() throws Exception {
    if (analyzer == null) {
      analyzer = analyzerOf(SCHEMA.split("\n\n"));
    }
  }

  private static SqlAnalyzer analyzerOf(String... schema) throws Exception {
    try (Connection connection = App.newDatabase(schema).getConnection()) {
      return new SqlAnalyzer(Catalog.read(new SqlConnection(connection)), TARGETS);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          select * from member m where m.name like ? escape '\\' for no key update => none
          select 'insert into member', $x$ update member set id = 1 $x$ /* /* */ add_member() */ => none
          select E'\\'; insert into member (id) values (1) --' => none
          select * from members; lock table member; set local work_mem = '1GB' => none
          insert into log (v) select email from member => none
          insert into counted (v) values (?) => none
          insert into child (id) values (1) => none
          delete from member where id = ? => none
          update member set name = email where id = ? and email = ? => none
          update team set name = ? => none
          copy member to stdout => none
          INSERT INTO Public."member" (name, ID, email) VALUES (f(?, ?), ?, 'a''b'), ('?', -7, null) => id=?3,-7 email=a'b,null
          insert into member (tags, id) values (array[?, ?], ?) => id=?3
          select tags ?? 'a', ?; update only member m set name = a is distinct from b, email = ? where id = ? => email=?2
          insert into member (id, email) values (?, ?) on conflict (id) do update set email = excluded.email => id=?1 email=?2,null
          insert into member (id) values (?) on conflict (id) do update set email = ? => id=?1 email=?2
          insert into event_low (k) values (?) => k=?1
          insert into "Login" (handle) values (?) => handle=?1
          delete from team => team=null
          insert into member (email) values (?) => id:result email=?1
          insert into member (id) overriding user value values (?) => id:result
          insert into member (id) values (1.5) returning id, name => id:result
          insert into member (id) values (1) union select 2 => id:result
          update member set email = 'a' 'b' => email:result
          update member set (name, email) = (?, ?) => email:result
          update "Login" set v = 1 => handle:result
          update member m set email = c.v from log c returning * => email:unknown
          insert into member (id) values (? + 1) returning 1 as id => id:unknown
          insert into member (name) values (?); select 1 as id => id:unknown
          with n as (update member set id = id + 1 returning 1) select 1 as id => id:unknown
          explain analyze insert into event values (1) => k:unknown
          merge into event using log on true when not matched then insert values (1) => k:unknown
          copy event (k) from stdin => k:unknown
          update team set id = ? => team:unknown
          {? = call add_member()} => id:unknown
          select * from busy => id:unknown
          select * from guarded => id:unknown
          insert into defaulted (w) values (1) => id:unknown
          update checked set v = 1 => id:unknown
          delete from parent => id:unknown
          truncate parent cascade => id:unknown
          insert into ruled (v) values (1) => id:unknown email:unknown team:unknown k:unknown handle:unknown
          update members set id = 1 => id:unknown email:unknown team:unknown k:unknown handle:unknown
          select dynamic() => anything
          select query_to_xml(?, true, true, '') => anything
          insert into made_later (id) values (1) => anything
          insert into U&"m\\0065mber" (id) values (1) => anything
          alter table log rename to member => anything
          select 1 as id into temp member => anything
          explain analyze with n as (select 1) select * into member from n => anything
          do 'begin end' => anything
          explain analyze execute plan => anything
          select 'unterminated => anything
          """)
  void findsTheKeysThatAStatementMayAdd(String sql, String expected) {
    assertThat(describe(analyzer.effectsOf(sql))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          begin isolation level serializable => SETS_SNAPSHOT
          set transaction_isolation = 'repeatable read' => SETS_SNAPSHOT
          set session characteristics as transaction isolation level repeatable read => SETS_DEFAULT_SNAPSHOT
          set local search_path to other => SETS_SEARCH_PATH_LOCALLY
          set search_path to other => SETS_SEARCH_PATH
          select set_config(?, ?, true) => SETS_SEARCH_PATH_LOCALLY
          select set_config('search' || '_path', ?, ?) => SETS_SEARCH_PATH
          select set_config('search_path', ?, false) => SETS_SEARCH_PATH
          prepare transaction 'a' => PREPARES_TRANSACTION
          select made_later(1) => WRITES
          """)
  void findsWhatAStatementDoesToItsSession(String sql, Trait trait) {
    assertThat(analyzer.effectsOf(sql).traits()).contains(trait);
    assertThat(analyzer.effectsOf("select count(*), lower(?) from member where id in (?)").traits())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          NEW.name := NEW.email; RETURN NEW; => false
          IF NEW.email IS NULL THEN RETURN NULL; END IF; RETURN NEW; => false
          IF NEW IS DISTINCT FROM OLD THEN NEW.name := 1; END IF; RETURN NEW; => false
          IF NEW.email <> OLD.email OR NEW.email < OLD.email THEN NEW.name := 1; END IF; RETURN NEW; => false
          IF true THEN NEW.email = 1; END IF; RETURN NEW; => true
          SELECT 1, 2 INTO x, NEW."email"; RETURN NEW; => true
          NEW := other(NEW); RETURN NEW; => true
          DECLARE r ALIAS FOR NEW; RETURN NEW; => true
          CALL fix(NEW.email); RETURN NEW; => true
          RETURN copy; => true
          """)
  void knowsWhetherATriggerMaySetAColumn(String body, boolean maySet) {
    assertThat(ServerCode.maySet(body, "email")).isEqualTo(maySet);
  }

  @Test
  void operatorThatWritesMakesEveryStatementSuspect() throws Exception {
    SqlAnalyzer wary =
        analyzerOf(
            "CREATE TABLE event (k bigint)",
            "CREATE FUNCTION f(a int, b int) RETURNS int LANGUAGE sql AS 'INSERT INTO event (k) VALUES (a) RETURNING b'",
            "CREATE OPERATOR ### (FUNCTION = f, LEFTARG = int, RIGHTARG = int)");
    assertThat(describe(wary.effectsOf("select 1 ### 2"))).isEqualTo("k:unknown");
  }

  private static String describe(SqlEffects effects) {
    if (effects.has(Trait.ANYTHING)) {
      return "anything";
    }
    return effects.keys().isEmpty()
        ? "none"
        : effects.keys().stream().map(SqlAnalyzerTest::describe).collect(joining(" "));
  }

  private static String describe(SqlEffects.Keys keys) {
    String column = TARGETS.get(keys.target()).column();
    return keys.source() != Source.VALUES
        ? column + ":" + keys.source().name().toLowerCase(Locale.ROOT)
        : keys.values().stream()
            .map(SqlAnalyzerTest::describe)
            .collect(joining(",", column + "=", ""));
  }

  private static String describe(AssignedValue value) {
    return value instanceof AssignedValue.Parameter parameter
        ? "?" + parameter.index()
        : String.valueOf(((AssignedValue.Literal) value).value());
  }
}
