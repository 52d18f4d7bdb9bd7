package io.bloomgate.dao;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Classifies the methods of a large interface by their names, for {@link DaoWrapper#methodsOf}.
 *
 * <pre>{@code
 * gate.wrap(UserMapper.class, mapper)
 *     .methodsOf(BaseMapper.class, rules -> rules
 *         .looksUp("selectById")
 *         .writes("insert.*", User.class, User::getId)
 *         .addsNoKeys("update.*|delete.*")
 *         .reads("select.*|exists"))
 *     .build();
 * }</pre>
 *
 * <p>Each rule has a regular expression for the whole name, and covers every overload. The first
 * that matches a method counts. A method that none matches stays unclassified, and a default method
 * whose body runs through the gate is never matched. Not thread-safe.
 */
public final class MethodRules<K> {
  private record Rule(Predicate<Method> matches, Consumer<Method> classify) {}

  private final DaoWrapper<K, ?> wrapper;
  private final Class<?> declaring;
  private final List<Rule> rules = new ArrayList<>();

  MethodRules(DaoWrapper<K, ?> wrapper, Class<?> declaring) {
    this.wrapper = wrapper;
    this.declaring = declaring;
  }

  /**
   * They look up the key that is their first argument: see {@link
   * DaoWrapper#looksUp(DaoWrapper.ResultRef)}. One that returns nothing is left to later rules.
   */
  public MethodRules<K> looksUp(String names) {
    return add(names, MethodRules::hasResult, method -> wrapper.looksUp(method, 0));
  }

  /**
   * They look up the keys that are their first argument, and return the rows that they find. One
   * that returns nothing is left to later rules.
   */
  public <R> MethodRules<K> looksUpAll(
      String names, Class<R> rowType, Function<? super R, ? extends K> keyOf) {
    requireRows(rowType, keyOf);
    return add(
        names,
        MethodRules::hasResult,
        method -> wrapper.looksUpAll(method, 0, row -> keyOf(row, rowType, keyOf)));
  }

  /**
   * They insert or update their first argument, which is a row or a collection of rows, and may
   * store generated keys in it. A call with anything else there is a write of unknown keys.
   */
  public <R> MethodRules<K> writes(
      String names, Class<R> rowType, Function<? super R, ? extends K> keyOf) {
    requireRows(rowType, keyOf);
    Function<Object[], List<K>> keysOf =
        arguments -> {
          Object first = arguments.length == 0 ? null : arguments[0];
          Collection<?> rows =
              first instanceof Collection<?> many ? many : Arrays.asList(new Object[] {first});
          return rows.stream().<K>map(row -> keyOf(row, rowType, keyOf)).toList();
        };
    return add(names, method -> true, method -> wrapper.writes(method, keysOf));
  }

  /** They may add any keys: see {@link Gate#writeUnknownKeys(Gate.Call)}. */
  public MethodRules<K> writesUnknownKeys(String names) {
    return add(names, method -> true, wrapper::writesUnknownKeys);
  }

  /** They update or delete rows, and add no key: see {@link DaoWrapper#addsNoKeys(Method)}. */
  public MethodRules<K> addsNoKeys(String names) {
    return add(names, method -> true, wrapper::addsNoKeys);
  }

  /** They change no row, and always go to the DAO. */
  public MethodRules<K> reads(String names) {
    return add(names, method -> true, wrapper::reads);
  }

  private MethodRules<K> add(String names, Predicate<Method> fits, Consumer<Method> classify) {
    Pattern pattern = Pattern.compile(requireNonNull(names, "The names cannot be null"));
    Predicate<Method> matches = fits.and(method -> pattern.matcher(method.getName()).matches());
    if (Arrays.stream(declaring.getMethods()).noneMatch(matches)) {
      throw new IllegalArgumentException(
          "No method of " + declaring.getName() + " fits the rule for the pattern " + names);
    }
    rules.add(new Rule(matches, classify));
    return this;
  }

  /** A method that a subinterface declares again has a statement of its own, so no rule applies. */
  void classify(Method method) {
    if (method.getDeclaringClass().isAssignableFrom(declaring)) {
      rules.stream()
          .filter(rule -> rule.matches.test(method))
          .findFirst()
          .ifPresent(rule -> rule.classify.accept(method));
    }
  }

  private static boolean hasResult(Method method) {
    return method.getReturnType() != void.class;
  }

  private static void requireRows(Class<?> rowType, Function<?, ?> keyOf) {
    requireNonNull(rowType, "The type of the rows cannot be null");
    requireNonNull(keyOf, "The function that reads the key cannot be null");
  }

  @SuppressWarnings("NullAway") // The wrapper takes null for a key that is not known.
  private <R> K keyOf(
      @Nullable Object row, Class<R> rowType, Function<? super R, ? extends K> keyOf) {
    return rowType.isInstance(row) ? keyOf.apply(rowType.cast(row)) : null;
  }
}
