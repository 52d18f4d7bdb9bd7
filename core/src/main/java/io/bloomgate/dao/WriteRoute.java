package io.bloomgate.dao;

import static java.util.Collections.singletonList;

import java.lang.constant.Constable;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A wrapped method that writes rows which it is given.
 *
 * <p>Mappers often store a generated key in the row, over whatever it had. So the keys are read
 * again after the call. The backend can show a new key before that, so lookups pass through during
 * a call unless the method has been seen to leave keys alone, and this call has none that stands
 * for "not set yet".
 *
 * <p>Such a key may still be there after the call. A row that can change may get its real key
 * later, as when a batch is flushed, so that key is unknown. A row that cannot change can only be
 * given one through the result.
 */
final class WriteRoute<K> implements Route {
  private static final Set<Object> NOT_SET =
      Set.of(0L, -1L, Long.MIN_VALUE, 0, -1, (short) 0, "", new UUID(0, 0));

  private final Writes<K> writes;
  private final Route dao;
  private final Function<Object[], ? extends Collection<? extends K>> keysOf;

  private volatile boolean hasKeptKeys;
  private volatile boolean hasReplacedKeys;

  WriteRoute(
      Writes<K> writes, Route dao, Function<Object[], ? extends Collection<? extends K>> keysOf) {
    this.writes = writes;
    this.dao = dao;
    this.keysOf = keysOf;
  }

  @Override
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public @Nullable Object call(Object proxy, Object[] arguments) throws Throwable {
    List<K> before = new ArrayList<>(keysOf.apply(arguments));
    List<K> known = new ArrayList<>(before.size());
    List<K> set = new ArrayList<>(before.size());
    for (K key : before) {
      if (key != null) {
        known.add(key);
        if (!NOT_SET.contains(key)) {
          set.add(key);
        }
      }
    }
    boolean generates = set.size() < before.size() || hasReplacedKeys;
    return writes.addingOrGenerating(
        known,
        () -> dao.call(proxy, arguments),
        result -> newKeys(before, set, generates, arguments, result),
        generates || !hasKeptKeys,
        generates);
  }

  /** A null in the result stands for a key that cannot be read. */
  private List<K> newKeys(
      List<K> before, List<K> set, boolean expected, Object[] arguments, @Nullable Object result) {
    List<K> after = new ArrayList<>(keysOf.apply(arguments));
    if (after.contains(null) || (expected && after.size() < before.size())) {
      after.add(null);
      return after;
    }
    K unset = after.stream().filter(NOT_SET::contains).findAny().orElse(null);
    if (unset != null) {
      after.addAll(keysInPlaceOf(unset, arguments, result));
      return after;
    }
    if (Arrays.deepEquals(after.toArray(), before.toArray())) {
      hasKeptKeys |= !set.isEmpty();
      after.clear();
      return after;
    }
    if (after.size() >= before.size() && !new HashSet<>(after).containsAll(set)) {
      hasReplacedKeys = true;
    }
    return after;
  }

  @SuppressWarnings("unchecked") // The result has the class of a key.
  private Collection<? extends K> keysInPlaceOf(
      K unset, Object[] arguments, @Nullable Object result) {
    if (Arrays.stream(arguments).allMatch(WriteRoute::cannotChange)) {
      if (unset.getClass().isInstance(result)) {
        return singletonList((K) result);
      } else if (result == null || result instanceof Integer || result instanceof Boolean) {
        return List.of();
      } else if (arguments.length == 1
          && result instanceof Record
          && result.getClass().isInstance(arguments[0])) {
        return keysOf.apply(new Object[] {result});
      }
    }
    return singletonList(null);
  }

  private static boolean cannotChange(@Nullable Object argument) {
    return argument instanceof Collection<?> rows
        ? rows.stream().allMatch(WriteRoute::cannotChange)
        : argument == null
            || argument instanceof Record
            || argument instanceof Constable
            || argument instanceof UUID
            || argument instanceof Connection;
  }
}
