package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;
import org.springframework.cglib.proxy.Dispatcher;
import org.springframework.cglib.proxy.InvocationHandler;

/** Stands in for one of the driver's objects, and lets nobody reach that object unnoticed. */
abstract class ProxyHandler<T> implements InvocationHandler, Dispatcher {
  final T target;

  ProxyHandler(T target) {
    this.target = target;
  }

  /** Handles the methods that its {@link ProxyClass} has chosen. */
  abstract @Nullable Object handle(Object proxy, Method method, Object[] arguments)
      throws Throwable;

  /** Called before the application gets an object through which it can write unwatched. */
  abstract void beforeUnwatchedAccess() throws SQLException;

  @Override
  public final Object loadObject() {
    return target;
  }

  @Override
  public final @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
      throws Throwable {
    if (method.getDeclaringClass() != Wrapper.class) {
      return handle(proxy, method, arguments);
    }
    if (method.getName().equals("isWrapperFor")) {
      return (arguments[0] instanceof Class<?> type && type.isInstance(this))
          || Boolean.TRUE.equals(forward(method, arguments));
    }
    // This is unwrap. Even for a plain JDBC interface, pools return the driver's object, and
    // applications cast it. So the proxy can stand in only where the pool returns its own object.
    Object inner = forward(method, arguments);
    if (inner == target && ((Class<?>) arguments[0]).isInstance(proxy) && isPools(target)) {
      return proxy;
    }
    beforeUnwatchedAccess();
    return inner;
  }

  private static boolean isPools(Object object) {
    return !object.getClass().getName().startsWith("org.postgresql.");
  }

  final @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
