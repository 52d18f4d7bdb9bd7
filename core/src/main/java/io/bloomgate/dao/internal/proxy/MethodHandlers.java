package io.bloomgate.dao.internal.proxy;

import io.bloomgate.dao.internal.gate.WritePath;
import io.bloomgate.dao.internal.proxy.DaoProxy.Signature;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The handlers of those methods of one DAO that the user has classified so far. */
public final class MethodHandlers<D> {
  private final Class<D> type;
  private final D dao;
  private final WritePath<?> writes;
  private final Map<Signature, MethodHandler> handlers = new HashMap<>();

  public MethodHandlers(Class<D> type, D dao, WritePath<?> writes) {
    this.type = type;
    this.dao = dao;
    this.writes = writes;
  }

  /** Gives the method the handler that {@code aroundDao} makes of a call to the DAO itself. */
  public void add(Method method, UnaryOperator<MethodHandler> aroundDao) {
    String name = MethodRefs.describe(method);
    if (!method.getDeclaringClass().isAssignableFrom(type)
        || Modifier.isStatic(method.getModifiers())) {
      throw new IllegalArgumentException(name + " is no instance method of " + type.getName());
    }
    MethodHandler direct = withoutLeakingTheDao(method, MethodHandler.direct(dao, method));
    if (handlers.putIfAbsent(Signature.of(method), aroundDao.apply(direct)) != null) {
      throw new IllegalArgumentException(name + " has been classified already");
    }
  }

  /** Returns the wrapped DAO, or throws with the names of the methods that have no handler. */
  public D createProxy() {
    return DaoProxy.create(type, dao, handlers);
  }

  /**
   * A method must not hand out a DAO whose writes go around the gate. One that returns the DAO
   * itself, as a fluent method does, returns the proxy instead. One that returns another DAO stops
   * the filtering.
   */
  private MethodHandler withoutLeakingTheDao(Method method, MethodHandler direct) {
    Class<?> returned = method.getReturnType();
    if (method.getGenericReturnType() instanceof ParameterizedType container
        && List.of(container.getActualTypeArguments()).contains(type)
        && returned != Class.class) {
      return (proxy, arguments) -> {
        writes.stopFiltering(
            MethodRefs.describe(method) + " may return a DAO whose writes the gate cannot see");
        return direct.call(proxy, arguments);
      };
    }
    if (!type.isAssignableFrom(returned) && !returned.isAssignableFrom(type)) {
      return direct;
    }
    return (proxy, arguments) -> {
      Object result = direct.call(proxy, arguments);
      if (result == dao && returned.isInstance(proxy)) {
        return proxy;
      }
      if (result != proxy && returned != Object.class && type.isInstance(result)) {
        writes.stopFiltering(
            MethodRefs.describe(method) + " has returned a DAO whose writes the gate cannot see");
      }
      return result;
    };
  }
}
