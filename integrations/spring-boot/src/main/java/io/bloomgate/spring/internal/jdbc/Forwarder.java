package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** Stands in for one of the driver's objects, and lets nobody reach that object unnoticed. */
abstract class Forwarder<T extends Wrapper> implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  final T target;

  Forwarder(T target) {
    this.target = target;
  }

  /** Handles every call but those of {@link Object} and {@link Wrapper}. */
  abstract @Nullable Object handle(Object proxy, Method method, Object[] arguments)
      throws Throwable;

  /** Called before the application gets an object through which it can write unseen. */
  abstract void escape() throws SQLException;

  final <P> P as(Class<P> type) {
    return type.cast(
        Proxy.newProxyInstance(Forwarder.class.getClassLoader(), new Class<?>[] {type}, this));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
  public final @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? NO_ARGUMENTS : given;
    Class<?> owner = method.getDeclaringClass();
    if (owner != Object.class && owner != Wrapper.class) {
      return handle(proxy, method, arguments);
    }
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    if (owner == Wrapper.class && arguments[0] instanceof Class<?> type) {
      boolean asks = method.getName().equals("isWrapperFor");
      if (type.isInstance(proxy) || (asks && type.isInstance(this))) {
        return asks ? true : proxy;
      }
      if (!asks && target.isWrapperFor(type)) {
        escape();
      }
    }
    return forward(method, arguments);
  }

  final @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
