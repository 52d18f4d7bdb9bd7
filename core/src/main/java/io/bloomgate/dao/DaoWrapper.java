package io.bloomgate.dao;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.dao.internal.gate.LookupPath;
import io.bloomgate.dao.internal.gate.WritePath;
import io.bloomgate.dao.internal.proxy.BatchLookupHandler;
import io.bloomgate.dao.internal.proxy.LookupHandler;
import io.bloomgate.dao.internal.proxy.MethodHandler;
import io.bloomgate.dao.internal.proxy.MethodHandlers;
import io.bloomgate.dao.internal.proxy.MethodRefs;
import io.bloomgate.dao.internal.proxy.WriteHandler;
import io.bloomgate.dao.internal.proxy.WriteMethod;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Puts a gate behind a DAO's own interface. Say what each method does, then {@link #build}.
 *
 * <pre>{@code
 * UserDao users = gate.wrap(UserDao.class, dao)
 *     .looksUp(UserDao::find)
 *     .writes(UserDao::insert, User::id)
 *     .reads(UserDao::count)
 *     .build();
 * }</pre>
 *
 * <p>Name a method by a reference, or by its {@link Method} if it is overloaded or has more
 * parameters. {@link #methodsOf} classifies many by their names. A default method that the DAO does
 * not override needs no word: its calls go through the gate. The wrapped DAO equals only itself,
 * and throws what the DAO throws. Not thread-safe.
 */
@SuppressWarnings({"unchecked", "NullAway"}) // A recorded reference vouches for its method's types.
public final class DaoWrapper<K, D> {
  private static final Map<Codec<?>, Class<?>> KEY_TYPES =
      Map.of(
          Codec.int32(), Integer.class,
          Codec.int64(), Long.class,
          Codec.utf8(), String.class,
          Codec.uuid(), UUID.class,
          Codec.bytes(), byte[].class);

  /** A method with no parameter, or a lambda that calls any one method with any arguments. */
  @FunctionalInterface
  public interface Ref0<D> {
    void call(D dao) throws Exception;
  }

  /** A method with one parameter. */
  @FunctionalInterface
  public interface Ref1<D, A> {
    void call(D dao, A argument) throws Exception;
  }

  /** A method with two parameters. */
  @FunctionalInterface
  public interface Ref2<D, A, B> {
    void call(D dao, A first, B second) throws Exception;
  }

  /** A method with one parameter and a result. */
  @FunctionalInterface
  public interface ResultRef<D, A, R> {
    R call(D dao, A argument) throws Exception;
  }

  private final LookupPath<K> lookups;
  private final WritePath<K> writes;
  private final Codec<K> codec;
  private final @Nullable Class<?> keyType;
  private final Class<D> type;
  private final MethodHandlers<D> handlers;
  private final List<MethodRules<K>> rules = new ArrayList<>();

  DaoWrapper(LookupPath<K> lookups, WritePath<K> writes, Codec<K> codec, Class<D> type, D dao) {
    requireNonNull(dao, "The DAO cannot be null");
    if (!type.isInterface()) {
      throw new IllegalArgumentException("Only an interface can be wrapped, not " + type.getName());
    }
    this.lookups = lookups;
    this.writes = writes;
    this.codec = codec;
    this.keyType = KEY_TYPES.get(codec);
    this.type = type;
    this.handlers = new MethodHandlers<>(type, type.cast(dao), writes);
  }

  /**
   * The method looks up the key that it is given. It says "absent" by null, false, zero, or an
   * empty {@code Optional} or collection, directly or in a {@code CompletableFuture}. Unless it
   * returns {@code Optional}, its first absent lookup reaches the DAO, to show which.
   */
  public <R> DaoWrapper<K, D> looksUp(ResultRef<D, K, R> method) {
    return looksUp(resolveWithResult(method), 0);
  }

  /** As {@link #looksUp(ResultRef)}, with the key as the parameter at {@code keyIndex}. */
  public DaoWrapper<K, D> looksUp(Method method, int keyIndex) {
    requireKey(method, keyIndex);
    return handle(method, direct -> new LookupHandler<>(lookups, method, direct, keyIndex));
  }

  /**
   * The method looks up several keys, and returns a map of those that it finds. It gets every key
   * until it has once left an absent one out.
   */
  public <A extends Iterable<K>> DaoWrapper<K, D> looksUpAll(
      ResultRef<D, A, ? extends Map<K, ?>> method) {
    return looksUpAll(resolveWithResult(method), 0, key -> (K) key);
  }

  /** As the other, for a method that returns the values that it finds. */
  public <A extends Iterable<K>, V> DaoWrapper<K, D> looksUpAll(
      ResultRef<D, A, ? extends Iterable<V>> method, Function<? super V, ? extends K> keyOf) {
    return looksUpAll(resolveWithResult(method), 0, value -> keyOf.apply((V) value));
  }

  /**
   * As the other two, with the keys as the parameter at {@code keysIndex}.
   *
   * @param keyOf gets each element of the result, or each key of a map
   */
  public DaoWrapper<K, D> looksUpAll(
      Method method, int keysIndex, Function<Object, ? extends K> keyOf) {
    parameter(method, keysIndex);
    return handle(
        method, direct -> new BatchLookupHandler<>(lookups, method, direct, keysIndex, keyOf));
  }

  /** The method inserts or updates the key that it is given. */
  public DaoWrapper<K, D> writes(Ref1<D, K> method) {
    return writesFirstArgument(resolve(method));
  }

  /** The method inserts or updates the key that is its first argument. */
  public <B> DaoWrapper<K, D> writes(Ref2<D, K, B> method) {
    return writesFirstArgument(resolve(method));
  }

  /**
   * The method inserts or updates its argument. The key is read before the call and again after it,
   * so the method may store a generated key in its argument.
   */
  public <A> DaoWrapper<K, D> writes(Ref1<D, A> method, Function<? super A, ? extends K> keyOf) {
    return writes(resolve(method), arguments -> keysOf(singletonList((A) arguments[0]), keyOf));
  }

  /** The method inserts or updates each element of its argument. */
  public <V, A extends Collection<V>> DaoWrapper<K, D> writesAll(
      Ref1<D, A> method, Function<? super V, ? extends K> keyOf) {
    return writes(resolve(method), arguments -> keysOf((Collection<V>) rowsOf(arguments), keyOf));
  }

  /** A method may take any iterable. That may be good for one pass, so the DAO gets a copy. */
  private static @Nullable Object rowsOf(Object[] arguments) {
    if (arguments[0] instanceof Iterable<?> rows && !(rows instanceof Collection)) {
      List<Object> copy = new ArrayList<>();
      rows.forEach(copy::add);
      arguments[0] = copy;
    }
    return arguments[0];
  }

  /**
   * The method inserts or updates the keys that {@code keysOf} finds in its arguments, before the
   * call or after it. A key that is still null then counts as unknown.
   */
  public DaoWrapper<K, D> writes(
      Method method, Function<Object[], ? extends Collection<? extends K>> keysOf) {
    return handleWrite(method, direct -> new WriteHandler<>(writes, codec, direct, keysOf));
  }

  /** The method gives the row whose key is its first argument the key that is its second. */
  public DaoWrapper<K, D> changesKey(Ref2<D, K, K> method) {
    return handleWrite(
        requireKey(requireKey(resolve(method), 0), 1),
        direct ->
            (proxy, arguments) ->
                arguments[0] == null || arguments[1] == null
                    ? writes.addingUnknown(direct.call(proxy, arguments))
                    : writes.changing(
                        firstArgument(arguments),
                        singletonList((K) arguments[1]),
                        direct.call(proxy, arguments)));
  }

  /** The method inserts a row whose key is in its result: see {@link Gate#writeGenerated}. */
  public <A, R> DaoWrapper<K, D> writesGenerated(
      ResultRef<D, A, R> method, Function<? super R, ? extends K> keyOf) {
    return writesGenerated(
        resolveWithResult(method), result -> singletonList(keyOf.apply((R) result)));
  }

  /** The method inserts the keys that {@code keysOf} finds in its result. */
  public DaoWrapper<K, D> writesGenerated(
      Method method, Function<Object, ? extends Collection<? extends K>> keysOf) {
    return handleWrite(
        method,
        direct -> (proxy, arguments) -> writes.generating(direct.call(proxy, arguments), keysOf));
  }

  /** The method may add any keys: see {@link Gate#writeUnknownKeys(Gate.Call)}. */
  public DaoWrapper<K, D> writesUnknownKeys(Ref0<D> method) {
    return writesUnknownKeys(resolve(method));
  }

  /** As {@link #writesUnknownKeys(Ref0)}. */
  public <A> DaoWrapper<K, D> writesUnknownKeys(Ref1<D, A> method) {
    return writesUnknownKeys(resolve(method));
  }

  /** As {@link #writesUnknownKeys(Ref0)}. */
  public <A, B> DaoWrapper<K, D> writesUnknownKeys(Ref2<D, A, B> method) {
    return writesUnknownKeys(resolve(method));
  }

  /** As {@link #writesUnknownKeys(Ref0)}. */
  public DaoWrapper<K, D> writesUnknownKeys(Method method) {
    return handleWrite(
        method,
        direct -> (proxy, arguments) -> writes.addingUnknown(direct.call(proxy, arguments)));
  }

  /** The method deletes the key that it is given: see {@link Gate#delete(Object, Gate.Call)}. */
  public DaoWrapper<K, D> deletes(Ref1<D, K> method) {
    return deletes(requireKey(resolve(method), 0), this::firstArgument);
  }

  /** The method deletes its argument. */
  public <A> DaoWrapper<K, D> deletes(Ref1<D, A> method, Function<? super A, ? extends K> keyOf) {
    return deletes(resolve(method), arguments -> keysOf(singletonList((A) arguments[0]), keyOf));
  }

  /** The method deletes the keys that {@code keysOf} finds in its arguments. */
  public DaoWrapper<K, D> deletes(
      Method method, Function<Object[], ? extends Collection<? extends K>> keysOf) {
    return handleWrite(
        method,
        direct ->
            (proxy, arguments) -> {
              List<K> keys = new ArrayList<>(keysOf.apply(arguments));
              keys.removeIf(key -> key == null);
              return writes.changing(keys, List.of(), direct.call(proxy, arguments));
            });
  }

  /**
   * The method may update or delete any rows, but gives none a key that it did not have. Lookups
   * stay filtered, and the cache is emptied.
   */
  public DaoWrapper<K, D> addsNoKeys(Ref0<D> method) {
    return addsNoKeys(resolve(method));
  }

  /** As {@link #addsNoKeys(Ref0)}. */
  public <A> DaoWrapper<K, D> addsNoKeys(Ref1<D, A> method) {
    return addsNoKeys(resolve(method));
  }

  /** As {@link #addsNoKeys(Ref0)}. */
  public <A, B> DaoWrapper<K, D> addsNoKeys(Ref2<D, A, B> method) {
    return addsNoKeys(resolve(method));
  }

  /** As {@link #addsNoKeys(Ref0)}. */
  public DaoWrapper<K, D> addsNoKeys(Method method) {
    return handleWrite(
        method, direct -> (proxy, arguments) -> writes.addingNone(direct.call(proxy, arguments)));
  }

  /** The method changes no row, and always goes to the DAO. */
  public DaoWrapper<K, D> reads(Ref0<D> method) {
    return reads(resolve(method));
  }

  /** As {@link #reads(Ref0)}. */
  public <A> DaoWrapper<K, D> reads(Ref1<D, A> method) {
    return reads(resolve(method));
  }

  /** As {@link #reads(Ref0)}. */
  public <A, B> DaoWrapper<K, D> reads(Ref2<D, A, B> method) {
    return reads(resolve(method));
  }

  /** As {@link #reads(Ref0)}. */
  public DaoWrapper<K, D> reads(Method method) {
    return handle(method, direct -> direct);
  }

  /**
   * Classifies the methods of {@code declaring} by their names. That is the DAO's interface or one
   * that it extends, and the methods which it inherits count too. A method that is classified on
   * its own, before this call or after it, is left out.
   */
  public DaoWrapper<K, D> methodsOf(Class<?> declaring, Consumer<MethodRules<K>> rule) {
    if (!declaring.isInterface() || !declaring.isAssignableFrom(type)) {
      throw new IllegalArgumentException(
          type.getName() + " does not extend the interface " + declaring.getName());
    }
    MethodRules<K> lines = new MethodRules<>(this, declaring);
    rule.accept(lines);
    rules.add(lines);
    return this;
  }

  /**
   * Returns the wrapped DAO, which is as thread-safe as the DAO.
   *
   * @throws IllegalStateException with the name of each method that has not been classified
   */
  public D build() {
    for (Method method : rules.isEmpty() ? List.<Method>of() : handlers.unclassified()) {
      for (MethodRules<K> lines : rules) {
        if (!handlers.isClassified(method)) {
          lines.classify(method);
        }
      }
    }
    return handlers.createProxy();
  }

  private DaoWrapper<K, D> writesFirstArgument(Method method) {
    return handleWrite(
        requireKey(method, 0),
        direct ->
            (proxy, arguments) ->
                arguments[0] == null
                    ? writes.addingUnknown(direct.call(proxy, arguments))
                    : writes.changing(
                        List.of(), firstArgument(arguments), direct.call(proxy, arguments)));
  }

  private DaoWrapper<K, D> handle(Method method, UnaryOperator<MethodHandler> aroundDao) {
    handlers.add(method, aroundDao);
    return this;
  }

  private DaoWrapper<K, D> handleWrite(
      Method method, Function<WriteMethod, MethodHandler> aroundDao) {
    handlers.addWrite(method, aroundDao);
    return this;
  }

  private Method resolve(Ref0<D> ref) {
    return MethodRefs.calledBy(type, (on, none) -> ref.call(on));
  }

  private <A> Method resolve(Ref1<D, A> ref) {
    return MethodRefs.resolve(type, 1, (on, arguments) -> ref.call(on, (A) arguments[0]));
  }

  private <A, B> Method resolve(Ref2<D, A, B> ref) {
    return MethodRefs.resolve(
        type, 2, (on, arguments) -> ref.call(on, (A) arguments[0], (B) arguments[1]));
  }

  private <A> Method resolveWithResult(ResultRef<D, A, ?> ref) {
    Ref1<D, A> call = ref::call;
    return resolve(call);
  }

  private static Class<?> parameter(Method method, int index) {
    if (index < 0 || index >= method.getParameterCount()) {
      throw new IllegalArgumentException(
          MethodRefs.describe(method) + " has no parameter at index " + index);
    }
    return method.getParameterTypes()[index];
  }

  private Method requireKey(Method method, int index) {
    Class<?> boxed = MethodRefs.boxed(parameter(method, index));
    boolean widens = keyType == Long.class && boxed == Integer.class;
    if (keyType != null && !boxed.isAssignableFrom(keyType) && !widens) {
      throw new IllegalArgumentException(
          MethodRefs.describe(method)
              + " takes a key of type "
              + boxed.getSimpleName()
              + ", but the gate's keys are of type "
              + keyType.getSimpleName());
    }
    return method;
  }

  private List<K> firstArgument(Object[] arguments) {
    return singletonList((K) arguments[0]);
  }

  /** A null has no key, and is left for the DAO to refuse. */
  private <V> List<K> keysOf(
      @Nullable Collection<V> values, Function<? super V, ? extends K> keyOf) {
    List<K> keys = new ArrayList<>();
    if (values != null) {
      values.stream().filter(value -> value != null).map(keyOf).forEach(keys::add);
    }
    return keys;
  }
}
