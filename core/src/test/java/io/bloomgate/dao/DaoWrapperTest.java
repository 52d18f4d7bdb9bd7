package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.skips;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DaoWrapperTest {
  record User(long id) {}

  interface Repository<T, I> {
    T find(I id) throws IOException;

    Object name();
  }

  interface Users extends Repository<User, Long> {
    @Override
    User find(Long id) throws IOException;

    @Override
    String name();

    Optional<User> findOptional(long id);

    boolean exists(long id);

    User require(long id);

    List<User> history(long id);

    CompletableFuture<User> findLater(long id);

    User findFor(String tenant, long id);

    List<User> findAll(Collection<Long> ids);

    Map<Long, User> findMap(Set<Long> ids);

    void insert(User user);

    void insertAll(List<User> users);

    void put(long id, String note);

    long create(String note);

    void importAll();

    void delete(long id);

    int count();

    int count(int atLeast);

    default int insertAbsent(long... ids) throws IOException {
      for (long id : ids) {
        if (find(id) == null) {
          insert(new User(id));
        }
      }
      return ids.length;
    }

    static Users none() {
      return null;
    }
  }

  private final FakeDao rows = new FakeDao(100);
  private final IOException failure = new IOException("down");
  private final Gate<Long> gate = ready(rows.builder().soleWriter().autoCommit());
  private final List<Collection<Long>> batches = new ArrayList<>();

  private class Plain implements Users {
    @Override
    public User find(Long id) throws IOException {
      if (id == null || id == 13) {
        throw failure;
      }
      return findFor("", id);
    }

    @Override
    public String name() {
      return "users";
    }

    @Override
    public Optional<User> findOptional(long id) {
      return Optional.ofNullable(findFor("", id));
    }

    @Override
    public boolean exists(long id) {
      return findOptional(id).isPresent();
    }

    @Override
    public User require(long id) {
      return findOptional(id).orElseThrow();
    }

    @Override
    public List<User> history(long id) {
      return findOptional(id).stream().toList();
    }

    @Override
    public CompletableFuture<User> findLater(long id) {
      return completedFuture(findFor("", id));
    }

    @Override
    public User findFor(String tenant, long id) {
      return rows.find(id) == null ? null : new User(id);
    }

    @Override
    public List<User> findAll(Collection<Long> ids) {
      batches.add(ids);
      return ids.stream().filter(rows.rows::containsKey).map(User::new).toList();
    }

    @Override
    public Map<Long, User> findMap(Set<Long> ids) {
      Map<Long, User> found = new TreeMap<>();
      findAll(ids).forEach(user -> found.put(user.id, user));
      return found;
    }

    @Override
    public void insert(User user) {
      rows.put(user.id);
    }

    @Override
    public void insertAll(List<User> users) {
      users.forEach(this::insert);
    }

    @Override
    public void put(long id, String note) {
      rows.put(id);
    }

    @Override
    public long create(String note) {
      return rows.put(500);
    }

    @Override
    public void importAll() {
      rows.put(600);
    }

    @Override
    public void delete(long id) {
      rows.rows.remove(id);
    }

    @Override
    public int count() {
      return rows.rows.size();
    }

    @Override
    public int count(int atLeast) {
      return Math.max(atLeast, count());
    }

    @Override
    public String toString() {
      return "plain";
    }
  }

  private DaoWrapper<Long, Users> classify(Users dao) throws NoSuchMethodException {
    return gate.wrap(Users.class, dao)
        .looksUp(Users::find)
        .looksUp(Users::findOptional)
        .looksUp(Users::exists)
        .looksUp(Users::require)
        .looksUp(Users::history)
        .looksUp(Users::findLater)
        .looksUp(Users.class.getMethod("findFor", String.class, long.class), 1)
        .looksUpAll(Users::findAll, User::id)
        .looksUpAll(Users::findMap)
        .writes(Users::insert, User::id)
        .writesAll(Users::insertAll, User::id)
        .writes(Users::put)
        .writesGenerated(Users::create, id -> id)
        .writesUnknownKeys(Users::importAll)
        .deletes(Users::delete)
        .reads(Users::name)
        .reads(users -> users.count())
        .reads(users -> users.count(0));
  }

  private Users users;

  @BeforeEach
  void wrap() throws NoSuchMethodException {
    users = classify(new Plain()).build();
  }

  @AfterEach
  void close() {
    gate.close();
  }

  @Test
  void eachMethodKeepsItsWayOfSayingAbsent() throws IOException {
    for (long id = -1; id >= -3; id--) {
      rows.calls.set(0);
      assertThat(users.find(id)).isNull();
      assertThat(users.findOptional(id)).isEmpty();
      assertThat(users.exists(id)).isFalse();
      assertThat(users.history(id)).isEmpty();
      assertThat(users.findLater(id)).isCompletedWithValue(null);
      assertThat(users.findFor("a", id)).isNull();
      assertThat(rows.calls).hasValue(id == -1 ? 5 : 0);
    }
    assertThat(users.find(1L)).isEqualTo(new User(1));
    assertThat(users.exists(1)).isTrue();
    assertThat(users.findLater(1)).isCompletedWithValue(new User(1));
    assertThat(gate.stats().found()).isEqualTo(3);
  }

  @Test
  void methodThatThrowsForAnAbsentKeyGoesOnThrowing() {
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> users.require(-1)).hasMessage("No value present");
    }
  }

  @Test
  void exceptionsAndNullKeysAreTheDaosOwn() {
    assertThatThrownBy(() -> users.find(13L)).isSameAs(failure);
    assertThatThrownBy(() -> users.find(null)).isSameAs(failure);
    assertThatThrownBy(() -> users.insertAbsent(13)).isSameAs(failure);
  }

  @Test
  void batchesGetOnlyThePossibleKeys() {
    assertThat(users.findAll(List.of(-1L))).isEmpty();
    assertThat(users.findMap(Set.of(-1L))).isEmpty();
    assertThat(batches).hasSize(2);
    batches.clear();
    assertThat(users.findAll(List.of(2L, -1L, 1L))).containsExactly(new User(2), new User(1));
    assertThat(users.findMap(Set.of(3L, -1L))).containsOnlyKeys(3L);
    assertThat(users.findAll(List.of(-1L))).isEmpty();
    assertThat(users.findMap(Set.of(-1L))).isEmpty();
    assertThat(batches).containsExactly(List.of(2L, 1L), Set.of(3L));
    assertThat(gate.stats().found()).isEqualTo(3);
  }

  interface Places {
    Map<Long, Boolean> exist(List<Long> ids);
  }

  @Test
  void batchThatHoldsThePlacesOfAbsentKeysGoesOnHoldingThem() {
    Places plain = ids -> ids.stream().collect(toMap(id -> id, rows.rows::containsKey));
    Places places = gate.wrap(Places.class, plain).looksUpAll(Places::exist).build();
    for (int i = 0; i < 3; i++) {
      assertThat(places.exist(List.of(1L))).isEqualTo(Map.of(1L, true));
      assertThat(places.exist(List.of(1L, -1L))).isEqualTo(Map.of(1L, true, -1L, false));
    }
  }

  interface Choosy {
    String find(Number id, String otherwise, boolean required);
  }

  private Choosy choosy() throws NoSuchMethodException {
    Choosy plain =
        (id, otherwise, required) -> {
          Optional<String> row = Optional.ofNullable(rows.find(id.longValue()));
          return required ? row.orElseThrow() : row.orElse(otherwise);
        };
    Method find = Choosy.class.getMethod("find", Number.class, String.class, boolean.class);
    return gate.wrap(Choosy.class, plain).looksUp(find, 0).build();
  }

  @Test
  void argumentsThatDecideWhatAnAbsentKeyGivesAreHeeded() throws NoSuchMethodException {
    Choosy choosy = choosy();
    assertThat(choosy.find(-1L, null, false)).isNull();
    assertThat(choosy.find(-2L, null, false)).isNull();
    assertThat(rows.calls).hasValue(1);
    assertThat(choosy.find(-1L, "nobody", false)).isEqualTo("nobody");
    assertThatThrownBy(() -> choosy.find(-1L, null, true)).hasMessage("No value present");
  }

  @Test
  void keyOfAnotherClassIsLeftToTheDao() throws NoSuchMethodException {
    Choosy choosy = choosy();
    assertThat(choosy.find(-1L, null, false)).isNull();
    assertThat(choosy.find(1, null, false)).isEqualTo("row 1");
  }

  interface Fluent {
    Fluent put(long id);
  }

  private final class Chained implements Fluent {
    @Override
    public Fluent put(long id) {
      rows.put(id);
      return id == -3 ? new Chained() : this;
    }
  }

  @Test
  void daoThatAMethodHandsOutCannotWriteUnseen() {
    Fluent fluent = gate.wrap(Fluent.class, new Chained()).writes(Fluent::put).build();
    assertThat(fluent.put(-1).put(-2)).isSameAs(fluent);
    assertThat(skips(gate, -2L)).isFalse();
    assertThat(skips(gate, -4L)).isTrue();
    fluent.put(-3).put(-4);
    assertThat(skips(gate, -4L)).isFalse();
    assertThat(gate.whyPassingThrough().orElseThrow()).contains("Fluent.put(long)");
  }

  @Test
  void everyKindOfWriteIsLearned() throws IOException {
    users.insert(new User(200));
    users.insertAll(List.of(new User(300), new User(301)));
    users.put(400, "");
    assertThat(users.create("")).isEqualTo(500);
    assertThat(users.insertAbsent(700, 701)).isEqualTo(2);
    assertThat(rows.rows.keySet()).hasSize(107).noneMatch(id -> skips(gate, id));
    users.delete(1);
    users.importAll();
    gate.awaitFilters();
    assertThat(users.exists(600)).isTrue();
    assertThat(skips(gate, 1L)).isTrue();
  }

  @Test
  void callsThroughASuperinterfaceAndOverloadsFindTheirRoutes() throws IOException {
    Repository<User, Long> repository = users;
    assertThat(repository.find(-1L)).isNull();
    assertThat(repository.find(-2L)).isNull();
    assertThat(rows.calls).hasValue(1);
    assertThat(repository.name()).isEqualTo("users");
    assertThat(users.count()).isEqualTo(100);
    assertThat(users.count(200)).isEqualTo(200);
  }

  @Test
  void wrappedDaoEqualsOnlyItself() throws NoSuchMethodException {
    assertThat(new HashSet<>(List.of(users, users, classify(new Plain()).build()))).hasSize(2);
    assertThat(users).hasToString("plain");
  }

  @Test
  void unclassifiedMethodsFailByName() {
    assertThatThrownBy(gate.wrap(Users.class, new Plain()).reads(dao -> dao.count())::build)
        .hasMessageContainingAll("Users.insert(User)", "Users.count(int)", "Users.find(Long)")
        .hasMessageNotContainingAny("count()", "insertAbsent", "none", "Object");
  }

  @Test
  void overriddenDefaultMethodMustBeClassified() throws NoSuchMethodException {
    Users overriding =
        new Plain() {
          @Override
          public int insertAbsent(long... ids) {
            return 0;
          }
        };
    assertThatThrownBy(classify(overriding)::build).hasMessageContaining("insertAbsent(long[])");
  }

  @Test
  void defaultMethodOfAPublicInterfaceCallsTheWrappedDao() {
    List<Long> seen = new ArrayList<>();
    LongConsumer wrapped =
        gate.wrap(LongConsumer.class, seen::add).writes(LongConsumer::accept).build();
    wrapped.andThen(seen::add).accept(-1);
    assertThat(seen).containsExactly(-1L, -1L);
    assertThat(skips(gate, -1L)).isFalse();
  }

  @Test
  void mistakesInTheClassificationAreRefused() throws NoSuchMethodException {
    DaoWrapper<Long, Users> wrapper = gate.wrap(Users.class, new Plain());
    Method countFrom = Users.class.getMethod("count", int.class);
    Method create = Users.class.getMethod("create", String.class);
    assertThatThrownBy(() -> wrapper.looksUp(create, 0)).hasMessageContaining("String");
    assertThatThrownBy(() -> wrapper.looksUp(countFrom, 1)).hasMessageContaining("index 1");
    assertThatThrownBy(() -> wrapper.looksUp((dao, id) -> dao.count(id.intValue())))
        .hasMessageContaining("unchanged");
    assertThatThrownBy(() -> wrapper.looksUp((dao, id) -> dao.exists(id + 1)))
        .hasMessageContaining("unchanged");
    assertThatThrownBy(() -> wrapper.looksUp(Users.class.getMethod("delete", long.class), 0))
        .hasMessageContaining("void");
    assertThatThrownBy(() -> wrapper.looksUpAll(countFrom, 0, key -> 0L))
        .hasMessageContaining("List");
    assertThatThrownBy(() -> wrapper.reads(Runnable.class.getMethod("run")))
        .hasMessageContaining("Runnable.run()");
    assertThatThrownBy(() -> wrapper.reads(Users::exists).looksUp(Users::exists))
        .hasMessageContaining("already");
    assertThatThrownBy(() -> gate.wrap(Plain.class, new Plain())).hasMessageContaining("interface");
  }

  static final class Hidden {}

  public interface ShowsHidden {
    Hidden first();
  }

  @Test
  void publicInterfaceWithAResultThatIsNotPublicIsRefused() {
    try (Gate<Long> gate = FakeDao.ready(new FakeDao(1).builder().soleWriter())) {
      var wrapper = gate.wrap(ShowsHidden.class, Hidden::new).reads(ShowsHidden::first);
      assertThatIllegalStateException()
          .isThrownBy(wrapper::build)
          .withMessageContainingAll("ShowsHidden.first()", "must be public");
    }
  }
}
