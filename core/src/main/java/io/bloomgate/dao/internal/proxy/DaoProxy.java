package io.bloomgate.dao.internal.proxy;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sends each call on a wrapped DAO to its handler. */
final class DaoProxy implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  /** What makes a method the same, whichever interface declares it. */
  record Signature(String name, List<Class<?>> parameters) {
    static Signature of(Method method) {
      return new Signature(method.getName(), List.of(method.getParameterTypes()));
    }
  }

  private final Map<Signature, MethodHandler> handlers;

  /**
   * The lookups called so far. A proxy always passes the same Method objects, and comparing a few
   * by identity is faster than hashing one. Final fields publish the list without a barrier.
   */
  private record KnownLookup(Method method, MethodHandler handler, @Nullable KnownLookup next) {}

  private @Nullable KnownLookup lookups;
  private final Map<Method, MethodHandler> byMethod = new ConcurrentHashMap<>();

  private DaoProxy(Map<Signature, MethodHandler> handlers) {
    this.handlers = handlers;
  }

  /** Returns the wrapped DAO, or throws with the names of the methods that have no handler. */
  static <D> D create(
      Class<D> type, D dao, Map<Signature, MethodHandler> classified, Predicate<Method> runsBody) {
    Map<Signature, MethodHandler> handlers = new HashMap<>(classified);
    handlers.putIfAbsent(
        new Signature("equals", List.of(Object.class)), (proxy, other) -> proxy == other[0]);
    handlers.putIfAbsent(
        new Signature("hashCode", List.of()), (proxy, none) -> System.identityHashCode(proxy));
    handlers.putIfAbsent(new Signature("toString", List.of()), (proxy, none) -> dao.toString());
    Set<String> unclassified = new TreeSet<>();
    for (Method method : type.getMethods()) {
      if (Modifier.isStatic(method.getModifiers())) {
        continue;
      }
      requireReturnable(type, method);
      if (handlers.containsKey(Signature.of(method))) {
        continue;
      }
      if (method.isBridge() ? isBridgedElsewhere(type, method) : runsBody.test(method)) {
        handlers.put(Signature.of(method), onProxy(method));
      } else if (!method.isBridge()) {
        unclassified.add(MethodRefs.describe(method));
      }
    }
    if (!unclassified.isEmpty()) {
      throw new IllegalStateException(
          "Say whether these methods look up, write or only read, as any might insert a key: "
              + String.join(", ", unclassified));
    }
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new DaoProxy(handlers)));
  }

  /** The JDK puts the proxy of a public interface in another package, and would fail each call. */
  private static void requireReturnable(Class<?> type, Method method) {
    int visible = Modifier.PUBLIC | Modifier.PROTECTED;
    Class<?> returned = method.getReturnType();
    if ((type.getModifiers() & visible) != 0 && (returned.getModifiers() & visible) == 0) {
      throw new IllegalStateException(
          MethodRefs.describe(method)
              + " is in a public interface, so its result must be public too: "
              + returned.getTypeName());
    }
  }

  /** A bridge that only widens the return type shares the handler of the method that it calls. */
  private static boolean isBridgedElsewhere(Class<?> type, Method bridge) {
    for (Method method : type.getMethods()) {
      if (!method.isBridge() && Signature.of(method).equals(Signature.of(bridge))) {
        return false;
      }
    }
    return true;
  }

  /** Runs a default method on the wrapped DAO, so that the calls in its body meet the gate. */
  private static MethodHandler onProxy(Method method) {
    Class<?> owner = method.getDeclaringClass();
    // On the module path, a method handle needs this module to read that of the DAO.
    DaoProxy.class.getModule().addReads(owner.getModule());
    if (Modifier.isPublic(owner.getModifiers())) {
      return (proxy, arguments) -> InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    try {
      MethodHandle body =
          MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
              .unreflectSpecial(method, owner)
              .asFixedArity()
              .asSpreader(Object[].class, method.getParameterCount());
      return (proxy, arguments) -> body.invoke(proxy, arguments);
    } catch (IllegalAccessException e) {
      throw MethodRefs.inaccessible(method, e);
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    return handler(method).call(proxy, arguments == null ? NO_ARGUMENTS : arguments);
  }

  @SuppressWarnings("ReferenceEquality")
  private MethodHandler handler(Method method) {
    for (KnownLookup known = lookups; known != null; known = known.next) {
      if (known.method == method) {
        return known.handler;
      }
    }
    MethodHandler handler = byMethod.get(method);
    return handler != null ? handler : find(method);
  }

  private synchronized MethodHandler find(Method method) {
    MethodHandler handler = handlers.get(Signature.of(method));
    if (handler == null) {
      throw new AssertionError("No handler for " + method);
    }
    if (byMethod.put(method, handler) == null && handler instanceof LookupHandler) {
      lookups = new KnownLookup(method, handler, lookups);
    }
    return handler;
  }
}
