package io.bloomgate.dao.internal.proxy;

import io.bloomgate.dao.internal.gate.Absence;
import io.bloomgate.dao.internal.gate.Fence;
import io.bloomgate.dao.internal.gate.Lookup;
import io.bloomgate.dao.internal.gate.LookupPath;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A wrapped method that looks up one key.
 *
 * <p>Only {@code Optional} shows how a method says "absent": another may return null, false, zero
 * or an empty list, or throw. So its first absent lookup goes to the DAO, and later ones copy the
 * answer. A method whose answer cannot be copied is never skipped.
 */
public final class LookupHandler<K> implements MethodHandler {
  private final LookupPath<K> lookups;
  private final LearnedAbsence learned;
  private final MethodHandler dao;
  private final int keyIndex;
  private final boolean asynchronous;
  private final Fence fence;
  private final Class<?> answerType;

  public LookupHandler(LookupPath<K> lookups, Method method, MethodHandler dao, int keyIndex) {
    this.lookups = lookups;
    this.learned = new LearnedAbsence(method, keyIndex);
    this.dao = dao;
    this.keyIndex = keyIndex;
    this.asynchronous = MethodRefs.isAsynchronous(method);
    this.fence = asynchronous ? Fence.INSTANT : Fence.WAITING;
    this.answerType = MethodRefs.answerType(method);
    if (Arrays.stream(Absence.values()).noneMatch(way -> way.fits(answerType))) {
      throw new IllegalArgumentException(
          MethodRefs.describe(method) + " returns " + answerType + ", which cannot say absent");
    }
  }

  @Override
  public @Nullable Object call(Object proxy, Object[] arguments) throws Throwable {
    @SuppressWarnings("unchecked") // The wrapper has checked the parameter as far as it can.
    K key = (K) arguments[keyIndex];
    Absence way = learned.of(arguments);
    if (way == null) {
      return learn(key, proxy, arguments);
    }
    Lookup lookup = lookups.probe(key, fence);
    if (lookup == Lookup.SKIPPED) {
      return asynchronous ? CompletableFuture.completedFuture(way.make()) : way.make();
    }
    Object answer = dao.call(proxy, arguments);
    if (asynchronous && answer != null) {
      lookups.answeredLater(lookup, (CompletionStage<?>) answer, value -> !way.isSaidBy(value));
    } else {
      lookups.answered(lookup, !way.isSaidBy(answer));
    }
    return answer;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the answer.
  private @Nullable Object learn(K key, Object proxy, Object[] arguments) throws Throwable {
    boolean absent = lookups.seemsAbsent(key);
    Lookup lookup = lookups.probeWithoutSkipping(key);
    Object answer = dao.call(proxy, arguments);
    if (asynchronous && answer != null) {
      ((CompletionStage<?>) answer)
          .thenAccept(value -> learnFrom(value, lookup, arguments, key, absent));
    } else {
      learnFrom(answer, lookup, arguments, key, absent);
    }
    return answer;
  }

  private void learnFrom(
      @Nullable Object answer, Lookup lookup, Object[] arguments, K key, boolean absent) {
    Absence way = Absence.shownBy(answer, answerType);
    lookups.answered(lookup, way == null);
    // Asked again, as the key may have been written meanwhile.
    if (!absent || !lookups.seemsAbsent(key)) {
      return;
    }
    if (way != null) {
      learned.learn(arguments, way);
    } else {
      learned.warn(
          "answers an absent key with null, false, zero or an empty Optional or collection");
    }
  }
}
