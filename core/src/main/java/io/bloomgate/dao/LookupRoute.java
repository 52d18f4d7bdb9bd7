package io.bloomgate.dao;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A wrapped method that looks up one key.
 *
 * <p>Only {@code Optional} shows how a method says "absent": another may return null, false or an
 * empty list, or throw. So its first absent lookup goes to the DAO, and later ones copy the answer.
 * A method whose answer cannot be copied is never skipped.
 */
final class LookupRoute<K> implements Route {
  private final Lookups<K> lookups;
  private final Lessons lessons;
  private final Route dao;
  private final int keyIndex;
  private final boolean asynchronous;
  private final Class<?> answerType;

  LookupRoute(Lookups<K> lookups, Method method, Route dao, int keyIndex) {
    this.lookups = lookups;
    this.lessons = new Lessons(method, keyIndex);
    this.dao = dao;
    this.keyIndex = keyIndex;
    this.asynchronous = Absence.isAsynchronous(method);
    this.answerType = Absence.answerType(method);
    if (answerType.isPrimitive() && answerType != boolean.class) {
      throw new IllegalArgumentException(
          MethodRefs.describe(method) + " returns " + answerType + ", which cannot say absent");
    }
  }

  @Override
  public @Nullable Object call(Object proxy, Object[] arguments) throws Throwable {
    @SuppressWarnings("unchecked") // The wrapper has checked the parameter as far as it can.
    K key = (K) arguments[keyIndex];
    Absence way = lessons.of(arguments);
    if (way == null) {
      return learn(key, proxy, arguments);
    }
    Lookups<K>.Query query = lookups.admit(key, !asynchronous);
    if (query == null) {
      return asynchronous ? CompletableFuture.completedFuture(way.make()) : way.make();
    }
    Object answer = dao.call(proxy, arguments);
    if (asynchronous && answer != null) {
      query.countWhenDone((CompletionStage<?>) answer, value -> !way.isSaidBy(value));
    } else {
      query.answered(!way.isSaidBy(answer), false);
    }
    return answer;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the answer.
  private @Nullable Object learn(K key, Object proxy, Object[] arguments) throws Throwable {
    boolean absent = lookups.seemsAbsent(key);
    Lookups<K>.Query query = lookups.admitUnskipped(key);
    Object answer = dao.call(proxy, arguments);
    if (asynchronous && answer != null) {
      ((CompletionStage<?>) answer)
          .thenAccept(value -> learnFrom(value, query, arguments, key, absent));
    } else {
      learnFrom(answer, query, arguments, key, absent);
    }
    return answer;
  }

  private void learnFrom(
      @Nullable Object answer, Lookups<K>.Query query, Object[] arguments, K key, boolean absent) {
    Absence way = Absence.shownBy(answer, answerType);
    query.answered(way == null, false);
    // Asked again, as the key may have been written meanwhile.
    if (!absent || !lookups.seemsAbsent(key)) {
      return;
    }
    if (way != null) {
      lessons.learn(arguments, way);
    } else {
      lessons.warn("answers an absent key with null, false or an empty Optional or collection");
    }
  }
}
