package io.bloomgate.dao.internal.proxy;

import io.bloomgate.dao.internal.gate.Absence;
import io.bloomgate.dao.internal.gate.Fence;
import io.bloomgate.dao.internal.gate.LookupPath;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A wrapped method that looks up several keys.
 *
 * <p>It may throw for an absent key, or hold its place. So it gets every key until it has once left
 * an absent one out of its answer.
 */
public final class BatchLookupHandler<K> implements MethodHandler {
  private final LookupPath<K> lookups;
  private final LearnedAbsence learned;
  private final MethodHandler dao;
  private final int keysIndex;
  private final Function<Object, ? extends K> keyOf;
  private final boolean takesList;
  private final boolean asynchronous;
  private final Fence fence;
  private final Absence absence;

  /** {@code keyOf} gets each element of the answer, or each key of a map. */
  public BatchLookupHandler(
      LookupPath<K> lookups,
      Method method,
      MethodHandler dao,
      int keysIndex,
      Function<Object, ? extends K> keyOf) {
    this.lookups = lookups;
    this.learned = new LearnedAbsence(method, keysIndex);
    this.dao = dao;
    this.keysIndex = keysIndex;
    this.keyOf = keyOf;
    this.asynchronous = MethodRefs.isAsynchronous(method);
    this.fence = asynchronous ? Fence.INSTANT : Fence.WAITING;
    Class<?> parameter = method.getParameterTypes()[keysIndex];
    this.takesList = Absence.LIST.fits(parameter);
    if (!Iterable.class.isAssignableFrom(parameter)
        || !(takesList || Absence.SET.fits(parameter))) {
      throw unfit(method, "take its keys as a List, Set, Collection or Iterable");
    }
    Class<?> answer = MethodRefs.answerType(method);
    this.absence =
        Stream.of(Absence.LIST, Absence.SET, Absence.MAP)
            .filter(way -> answer != Object.class && way.fits(answer))
            .findFirst()
            .orElseThrow(() -> unfit(method, "return a List, Set, Collection, Iterable or Map"));
  }

  private static IllegalArgumentException unfit(Method method, String need) {
    return new IllegalArgumentException(
        "To look up several keys, " + MethodRefs.describe(method) + " must " + need);
  }

  @Override
  public @Nullable Object call(Object proxy, Object[] arguments) throws Throwable {
    @SuppressWarnings("unchecked") // The user has said that these are the keys.
    Iterable<K> keys = (Iterable<K>) arguments[keysIndex];
    if (keys == null) {
      return dao.call(proxy, arguments);
    }
    if (learned.of(arguments) == null) {
      return learn(keys, proxy, arguments);
    }
    LookupPath.Batch<K> batch = lookups.probeAll(keys, fence);
    if (batch.keys().isEmpty()) {
      return asynchronous ? CompletableFuture.completedFuture(absence.make()) : absence.make();
    }
    return ask(batch, proxy, arguments, answer -> {});
  }

  private @Nullable Object learn(Iterable<K> keys, Object proxy, Object[] arguments)
      throws Throwable {
    LookupPath.Batch<K> batch = lookups.probeAllWithoutSkipping(keys);
    List<K> absent = batch.keys().stream().filter(lookups::seemsAbsent).toList();
    return ask(
        batch,
        proxy,
        arguments,
        answer -> {
          // Asked again, as the keys may have been written meanwhile.
          if (absent.stream().noneMatch(lookups::seemsAbsent)) {
            return;
          }
          if (hasOnlyPresentKeys(answer)) {
            learned.learn(arguments, absence);
          } else {
            learned.warn("leaves absent keys out of its answer");
          }
        });
  }

  private boolean hasOnlyPresentKeys(@Nullable Object answer) {
    Object elements = answer instanceof Map<?, ?> map ? map.keySet() : answer;
    return elements instanceof Collection<?> all
        && all.stream()
            .map(element -> element == null ? null : keyOf.apply(element))
            .noneMatch(key -> key == null || lookups.seemsAbsent(key));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the answer.
  private @Nullable Object ask(
      LookupPath.Batch<K> batch, Object proxy, Object[] arguments, Consumer<@Nullable Object> then)
      throws Throwable {
    arguments[keysIndex] = takesList ? batch.keys() : new LinkedHashSet<>(batch.keys());
    Object answer = dao.call(proxy, arguments);
    Consumer<@Nullable Object> answered = then.andThen(value -> count(batch, value));
    if (asynchronous && answer != null) {
      ((CompletionStage<?>) answer).thenAccept(answered);
    } else {
      answered.accept(answer);
    }
    return answer;
  }

  private void count(LookupPath.Batch<K> batch, @Nullable Object answer) {
    // Any other iterable may be good for one pass, which is the caller's.
    Collection<?> elements =
        answer instanceof Map<?, ?> map
            ? Absence.presentKeys(map)
            : answer instanceof Collection<?> collection ? collection : null;
    if (elements == null) {
      lookups.unanswered(batch);
      return;
    }
    List<K> found = new ArrayList<>();
    for (Object element : elements) {
      if (element != null) {
        found.add(keyOf.apply(element));
      }
    }
    lookups.answered(batch, found);
  }
}
