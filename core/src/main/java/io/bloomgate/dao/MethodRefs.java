package io.bloomgate.dao;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the method behind a method reference, by running it on a proxy that records the call. */
final class MethodRefs {
  /** A method reference of any arity. */
  interface Ref<D> {
    void call(D dao, @Nullable Object[] arguments) throws Exception;
  }

  private record Recorded(Method method, List<@Nullable Object> arguments) {}

  private MethodRefs() {}

  /** Returns the one method that {@code ref} calls, with any arguments. */
  static <D> Method calledBy(Class<D> type, DaoWrapper.Ref0<D> ref) {
    Recorded call = record(type, (dao, arguments) -> ref.call(dao), new Object[0]);
    if (call == null) {
      throw notOneCall(type);
    }
    return call.method;
  }

  /** Returns the one method that {@code ref} hands its {@code arity} arguments to, unchanged. */
  static <D> Method resolve(Class<D> type, int arity, Ref<D> ref) {
    // A reference unboxes and casts its arguments, so each method's own zeros are tried in turn.
    for (Method candidate : type.getMethods()) {
      if (candidate.getParameterCount() == arity) {
        Object[] zeros = Arrays.stream(candidate.getParameterTypes()).map(t -> zero(t)).toArray();
        Recorded call = record(type, ref, zeros);
        if (call != null && call.arguments.equals(Arrays.asList(zeros))) {
          return call.method;
        }
      }
    }
    throw notOneCall(type);
  }

  @SuppressWarnings("NullAway") // Arguments are null where the type has no other zero.
  private static <D> @Nullable Recorded record(Class<D> type, Ref<D> ref, Object[] arguments) {
    List<Recorded> calls = new ArrayList<>();
    Object recorder =
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, given) -> {
              calls.add(new Recorded(method, given == null ? List.of() : Arrays.asList(given)));
              return zero(method.getReturnType());
            });
    try {
      ref.call(type.cast(recorder), arguments);
    } catch (Exception wrongZeros) {
      return null;
    }
    return calls.size() == 1 ? calls.get(0) : null;
  }

  private static @Nullable Object zero(Class<?> type) {
    return type.isPrimitive() && type != void.class
        ? Array.get(Array.newInstance(type, 1), 0)
        : null;
  }

  private static IllegalArgumentException notOneCall(Class<?> type) {
    return new IllegalArgumentException(
        "Expected a reference to one method of "
            + type.getSimpleName()
            + " that gets its arguments unchanged, such as "
            + type.getSimpleName()
            + "::find; for any other method, pass its Method");
  }

  static String describe(Method method) {
    return method.getDeclaringClass().getSimpleName()
        + "."
        + method.getName()
        + Arrays.stream(method.getParameterTypes())
            .map(Class::getSimpleName)
            .collect(joining(", ", "(", ")"));
  }
}
