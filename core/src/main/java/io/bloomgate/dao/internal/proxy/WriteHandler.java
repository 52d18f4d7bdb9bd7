package io.bloomgate.dao.internal.proxy;

import io.bloomgate.Codec;
import io.bloomgate.dao.internal.gate.WritePath;
import java.lang.constant.Constable;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A wrapped method that writes rows which it is given.
 *
 * <p>Mappers often store a generated key in the row, over whatever it had. So the keys are read
 * again after the call. The backend can show a new key before that, so lookups pass through during
 * a call unless the method has been seen to leave keys alone, and this call has no
 * <i>placeholder</i>: a key that may stand for "not set yet".
 */
public final class WriteHandler<K> implements MethodHandler {
  private final WritePath<K> writes;
  private final Placeholders<K> placeholders;
  private final WriteMethod dao;
  private final Function<Object[], ? extends Collection<? extends K>> keysOf;

  private volatile boolean seenToLeaveKeys;
  private volatile boolean seenToReplaceKeys;

  public WriteHandler(
      WritePath<K> writes,
      Codec<K> codec,
      WriteMethod dao,
      Function<Object[], ? extends Collection<? extends K>> keysOf) {
    this.writes = writes;
    this.placeholders = new Placeholders<>(codec);
    this.dao = dao;
    this.keysOf = keysOf;
  }

  @Override
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public @Nullable Object call(Object proxy, Object[] arguments) throws Throwable {
    List<K> before = new ArrayList<>(keysOf.apply(arguments));
    List<K> unset = new ArrayList<>(0);
    List<K> real = new ArrayList<>(before.size());
    for (K key : before) {
      if (!placeholders.isNull(key)) {
        (placeholders.isPlaceholder(key) ? unset : real).add(key);
      }
    }
    boolean generates = real.size() < before.size() || seenToReplaceKeys;
    return writes.addingOrGenerating(
        real,
        unset,
        dao.call(proxy, arguments),
        new WritePath.LateKeys<>(
            result -> newKeys(before, real, generates, arguments, result),
            generates,
            failure -> newKeysDespite(failure, before, arguments)),
        generates || !seenToLeaveKeys);
  }

  /**
   * As {@link #newKeys}, after a failure. Some statements of a call may have landed before another
   * failed, so nothing is known unless it was a single insert. If the database has refused that, it
   * has undone it, and the rows have their old keys or ones that the client chose. If what it
   * refused was a plug-in's statement after the insert, the rows have got their keys as usual.
   */
  private List<K> newKeysDespite(Throwable failure, List<K> before, Object[] arguments) {
    if (!dao.isRefusedInsert(arguments, failure)) {
      return WritePath.unknown();
    }
    List<K> after = new ArrayList<>(keysOf.apply(arguments));
    if (Arrays.deepEquals(after.toArray(), before.toArray())) {
      return dao.mayFetchKeys() ? List.of() : WritePath.unknown();
    }
    boolean allNew =
        after.size() == before.size() && Collections.disjoint(new HashSet<>(before), after);
    return allNew && after.stream().noneMatch(placeholders::isNull) ? after : WritePath.unknown();
  }

  /**
   * Returns the keys that the call may have added besides those that it was given. A null stands
   * for one that cannot be read.
   */
  private List<K> newKeys(
      List<K> before, List<K> real, boolean expected, Object[] arguments, @Nullable Object result) {
    List<K> after = new ArrayList<>(keysOf.apply(arguments));
    // A row still has no key or may get another, or the call has taken rows out of its argument.
    if (after.removeIf(placeholders::isNull)
        || dao.mayGetKeysLater(result)
        || (expected && after.size() < before.size())) {
      after.add(null);
      return after;
    }
    K placeholder = after.stream().filter(placeholders::isPlaceholder).findAny().orElse(null);
    if (placeholder != null) {
      after.addAll(keysBehind(placeholder, arguments, result));
      return after;
    }
    // What this call did to its keys decides whether lookups pass through during the next.
    if (Arrays.deepEquals(after.toArray(), before.toArray())) {
      seenToLeaveKeys |= !real.isEmpty();
      after.clear();
      return after;
    }
    if (after.size() >= before.size() && !new HashSet<>(after).containsAll(real)) {
      seenToReplaceKeys = true;
      // Drivers count on from a statement's first generated key. But a row that brings its own
      // makes the database skip ahead, so with both kinds of row the count may be wrong. And
      // some report only the first key, so a row that still has its old one may be stored under
      // another.
      if (real.size() < before.size() || !Collections.disjoint(new HashSet<>(real), after)) {
        after.add(null);
      }
    }
    return after;
  }

  /** Returns the keys that the backend may have chosen for a row that still has a placeholder. */
  private Collection<? extends K> keysBehind(
      K placeholder, Object[] arguments, @Nullable Object result) {
    List<K> unknown = WritePath.unknown();
    if (!Arrays.stream(arguments).allMatch(WriteHandler::cannotChange)) {
      // The row may get its key later, as when a batch is flushed.
      return unknown;
    }
    // The row cannot change, so only the result can bring a new key: as itself, or in a copy.
    List<K> named = placeholders.namedBy(result, placeholder);
    if (!named.isEmpty()) {
      return named;
    }
    if (arguments.length == 1
        && result instanceof Record
        && result.getClass().isInstance(arguments[0])) {
      return keysOf.apply(new Object[] {result});
    }
    // With nothing but a count or a flag for a result, the placeholder was the key.
    boolean holdsNoKey = result == null || result instanceof Integer || result instanceof Boolean;
    return holdsNoKey ? List.of() : unknown;
  }

  private static boolean cannotChange(@Nullable Object argument) {
    return argument instanceof Collection<?> rows
        ? rows.stream().allMatch(WriteHandler::cannotChange)
        : argument == null
            || argument instanceof Record
            || argument instanceof Constable
            || argument instanceof UUID
            || argument instanceof Connection;
  }
}
