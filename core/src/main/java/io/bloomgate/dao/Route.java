package io.bloomgate.dao;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** What a wrapped DAO does when one of its methods is called. */
@FunctionalInterface
interface Route {
  @Nullable Object call(Object proxy, Object[] arguments) throws Throwable;

  /** Returns the route to the DAO itself, which throws what the DAO throws. */
  static Route direct(Object dao, Method method) {
    if (!method.trySetAccessible() && !method.canAccess(dao)) {
      throw new IllegalArgumentException(
          "Cannot call " + MethodRefs.describe(method) + ": open its package to Bloomgate");
    }
    return (proxy, arguments) -> {
      try {
        return method.invoke(dao, arguments);
      } catch (InvocationTargetException e) {
        throw e.getTargetException();
      }
    };
  }
}
