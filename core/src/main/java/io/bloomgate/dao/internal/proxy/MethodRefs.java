package io.bloomgate.dao.internal.proxy;

import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What reflection says of a DAO's methods. The method behind a method reference is found by running
 * the reference on a proxy that records the call.
 */
public final class MethodRefs {
  /** A method reference of any arity. */
  public interface Ref<D> {
    void call(D dao, @Nullable Object[] arguments) throws Exception;
  }

  private record Recorded(Method method, List<@Nullable Object> arguments) {}

  private MethodRefs() {}

  /** Returns the one method that {@code ref} calls, with any arguments. */
  public static <D> Method calledBy(Class<D> type, Ref<D> ref) {
    Recorded call = record(type, ref, new Object[0]);
    if (call == null) {
      throw notOneCall(type);
    }
    return call.method;
  }

  /** Returns the one method that {@code ref} hands its {@code arity} arguments to, unchanged. */
  public static <D> Method resolve(Class<D> type, int arity, Ref<D> ref) {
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

  /** Returns the error for a method that the module system keeps from us. */
  static IllegalArgumentException inaccessible(Method method, @Nullable Throwable cause) {
    Class<?> owner = method.getDeclaringClass();
    return new IllegalArgumentException(
        String.format(
            "Cannot call %s: add \"%s %s to io.bloomgate.core;\" to %s",
            describe(method),
            Modifier.isPublic(owner.getModifiers()) ? "exports" : "opens",
            owner.getPackageName(),
            owner.getModule()),
        cause);
  }

  public static String describe(Method method) {
    return method.getDeclaringClass().getSimpleName()
        + "."
        + method.getName()
        + Arrays.stream(method.getParameterTypes())
            .map(Class::getSimpleName)
            .collect(joining(", ", "(", ")"));
  }

  public static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  static boolean isAsynchronous(Method method) {
    Class<?> type = method.getReturnType();
    return type == CompletableFuture.class || type == CompletionStage.class;
  }

  /** Returns the class of what the method returns, or of what its future yields. */
  static Class<?> answerType(Method method) {
    if (!isAsynchronous(method)) {
      return method.getReturnType();
    }
    Type type =
        method.getGenericReturnType() instanceof ParameterizedType future
            ? future.getActualTypeArguments()[0]
            : Object.class;
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> known ? known : Object.class;
  }
}
