package io.bloomgate.dao.internal.proxy;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** What a wrapped DAO does when one of its methods is called. */
@FunctionalInterface
public interface MethodHandler {
  @Nullable Object call(Object proxy, Object[] arguments) throws Throwable;

  /** Returns the handler that calls the DAO itself, which throws what the DAO throws. */
  static MethodHandler direct(Object dao, Method method) {
    if (!method.trySetAccessible() && !method.canAccess(dao)) {
      throw MethodRefs.inaccessible(method, null);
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
