package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Wrapper;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.cglib.proxy.Dispatcher;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.InvocationHandler;
import org.springframework.cglib.proxy.NoOp;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.objenesis.instantiator.ObjectInstantiator;

/**
 * A generated class for one JDBC interface. The chosen methods go to a {@link ProxyHandler}, and
 * all others straight to its target, so that reading a row costs no reflection.
 */
final class ProxyClass<T> {
  private static final int HANDLE = 0;
  private static final int DELEGATE = 1;
  private static final int INHERIT = 2;

  /** Runs no constructor, as that takes the callbacks from a thread-local, which is slower. */
  private final ObjectInstantiator<?> instantiator;

  /** Gives the generated classes a package in which they may be defined. */
  public static class Base {}

  ProxyClass(Class<T> type, Predicate<Method> handled) {
    this(type, Base.class, handled);
  }

  ProxyClass(Class<T> type, Class<?> base, Predicate<Method> handled) {
    Enhancer enhancer = new Enhancer();
    enhancer.setSuperclass(base);
    enhancer.setInterfaces(new Class<?>[] {type});
    enhancer.setCallbackTypes(
        new Class<?>[] {InvocationHandler.class, Dispatcher.class, NoOp.class});
    enhancer.setCallbackFilter(
        method -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("toString") ? DELEGATE : INHERIT;
          }
          return method.getDeclaringClass() == Wrapper.class || handled.test(method)
              ? HANDLE
              : DELEGATE;
        });
    Class<?> generated = enhancer.createClass();

    this.instantiator = new SpringObjenesis().getInstantiatorOf(generated);
  }

  static Predicate<Method> named(String... names) {
    Set<String> set = Set.of(names);
    return method -> set.contains(method.getName());
  }

  /** Returns the object that a proxy stands for, and any other object itself. */
  static Object targetOf(Object object) {
    return object instanceof Base
            && ((Factory) object).getCallback(HANDLE) instanceof ProxyHandler<?> handler
        ? handler.target
        : object;
  }

  @SuppressWarnings("unchecked") // The generated class implements T.
  T of(ProxyHandler<?> handler) {
    Factory proxy = (Factory) instantiator.newInstance();
    proxy.setCallback(HANDLE, handler);
    proxy.setCallback(DELEGATE, handler);
    return (T) proxy;
  }
}
