package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;
import org.springframework.cglib.proxy.Dispatcher;
import org.springframework.cglib.proxy.InvocationHandler;

/** Stands in for one of the driver's objects, and lets nobody reach that object unnoticed. */
abstract class Forwarder<T> implements InvocationHandler, Dispatcher {
  final T target;

  Forwarder(T target) {
    this.target = target;
  }

  /** Handles the methods that its {@link Facade} has chosen. */
  abstract @Nullable Object handle(Object proxy, Method method, Object[] arguments)
      throws Throwable;

  /** Called before the application gets an object through which it can write unseen. */
  abstract void escape() throws SQLException;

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
    if (arguments[0] instanceof Class<?> type) {
      boolean asks = method.getName().equals("isWrapperFor");
      if (type.isInstance(proxy) || (asks && type.isInstance(this))) {
        return asks ? true : proxy;
      }
      if (!asks && ((Wrapper) target).isWrapperFor(type)) {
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
