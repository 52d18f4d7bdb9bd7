package io.bloomgate.dao.internal.proxy;

import io.bloomgate.dao.internal.gate.Absence;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a wrapped lookup has shown of how it says "absent".
 *
 * <p>That can depend on another argument: a flag that makes it throw, or a value or function to
 * fall back on. So what one call shows holds only for calls in which such arguments are equal.
 */
final class LearnedAbsence {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  /** Bounds the memory for an argument that is new in each call. Further ones pass through. */
  private static final int MAX_COMBINATIONS = 1024;

  private final Method method;
  private final int[] deciding;
  private final Map<List<Object>, Absence> byArguments = new ConcurrentHashMap<>();

  /**
   * The way of a method with no deciding argument. It is not volatile, since a thread that does not
   * see it yet only learns it again.
   */
  private @Nullable Absence always;

  private volatile boolean warned;

  LearnedAbsence(Method method, int keyIndex) {
    Class<?> answer = MethodRefs.answerType(method);
    Class<?>[] parameters = method.getParameterTypes();
    this.method = method;
    this.deciding =
        IntStream.range(0, parameters.length)
            .filter(i -> i != keyIndex && mayDecide(parameters[i], answer))
            .toArray();
    this.always = deciding.length == 0 && answer == Optional.class ? Absence.OPTIONAL : null;
  }

  private static boolean mayDecide(Class<?> parameter, Class<?> answer) {
    return parameter == boolean.class
        || parameter == Boolean.class
        || parameter.isEnum()
        || parameter.isAnnotationPresent(FunctionalInterface.class)
        || answer.isAssignableFrom(parameter)
        || parameter.isAssignableFrom(answer)
        || (isNumber(answer) && isNumber(parameter));
  }

  private static boolean isNumber(Class<?> type) {
    return Number.class.isAssignableFrom(MethodRefs.boxed(type));
  }

  /** Returns null while a call with these arguments must reach the DAO. */
  @Nullable Absence of(Object[] arguments) {
    return deciding.length == 0 ? always : byArguments.get(decidingAmong(arguments));
  }

  void learn(Object[] arguments, Absence way) {
    if (deciding.length == 0) {
      always = way;
    } else if (byArguments.size() < MAX_COMBINATIONS) {
      byArguments.put(decidingAmong(arguments), way);
    }
  }

  /** Says, once, that an answer for an absent key could not be copied. */
  void warn(String need) {
    if (!warned) {
      warned = true;
      LOG.log(Level.WARNING, MethodRefs.describe(method) + " passes through until it " + need);
    }
  }

  private List<Object> decidingAmong(Object[] arguments) {
    Object[] values = new Object[deciding.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments[deciding[i]];
    }
    return Arrays.asList(values);
  }
}
