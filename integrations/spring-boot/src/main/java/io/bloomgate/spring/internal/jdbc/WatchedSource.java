package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Makes a data source hand out watched connections. */
public final class WatchedSource implements MethodInterceptor {
  private final Watch watch;
  private final DataSource target;

  private WatchedSource(Watch watch, DataSource target) {
    this.watch = watch;
    this.target = target;
  }

  /** Returns a data source of the same class where it can, as beans are injected by theirs. */
  public static DataSource of(Watch watch, DataSource source) {
    // Beneath a lazy proxy, the watch does not make it fetch connections early.
    if (source instanceof DelegatingDataSource outer && outer.getTargetDataSource() != null) {
      outer.setTargetDataSource(of(watch, outer.getTargetDataSource()));
      return outer;
    }
    if (unwatched(source) != null) {
      return source;
    }
    ProxyFactory factory = new ProxyFactory(source);
    factory.setProxyTargetClass(canExtend(source.getClass()));
    factory.addAdvice(new WatchedSource(watch, source));
    return (DataSource) factory.getProxy();
  }

  private static boolean canExtend(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers())
        && !Proxy.isProxyClass(type)
        && Arrays.stream(type.getMethods())
            .filter(method -> method.getDeclaringClass() != Object.class)
            .noneMatch(method -> Modifier.isFinal(method.getModifiers()));
  }

  /** Returns the data source beneath the watch, or null if there is no watch. */
  public static @Nullable DataSource unwatched(DataSource source) {
    try {
      return source.isWrapperFor(WatchedSource.class)
          ? source.unwrap(WatchedSource.class).target
          : null;
    } catch (SQLException | RuntimeException cannotTell) {
      return null;
    }
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    if (method.getParameterCount() == 1 && WatchedSource.class.equals(call.getArguments()[0])) {
      return method.getName().equals("unwrap") ? this : true;
    }
    Object proxy = ((ProxyMethodInvocation) call).getProxy();
    @Nullable Object[] arguments = call.getArguments();
    if (method.getName().equals("unwrap")
        && arguments[0] instanceof Class<?> type
        && type.isInstance(proxy)) {
      return proxy;
    }
    // A pool that is asked to evict a connection knows only its own.
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Connection connection) {
        arguments[i] = Facade.targetOf(connection);
      }
    }
    Object result = call.proceed();
    if (method.getReturnType() != Connection.class || !(result instanceof Connection connection)) {
      return result;
    }
    try {
      return WatchedConnection.of(watch, target, connection);
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }
}
