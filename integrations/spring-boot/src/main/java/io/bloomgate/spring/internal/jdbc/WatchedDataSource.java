package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ConnectionBuilder;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.ResolvableType;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Makes a data source hand out watched connections. Where it hands out anything else that can
 * write, the gates pass through.
 */
public final class WatchedDataSource implements MethodInterceptor {
  /**
   * Whether an object of the class can give connections. A driver needs no data source for that.
   */
  private static final ClassValue<Boolean> GIVES_CONNECTIONS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return !Driver.class.isAssignableFrom(type)
              && Stream.concat(
                      Stream.of(type), Arrays.stream(type.getMethods()).map(Method::getReturnType))
                  .anyMatch(
                      result ->
                          Connection.class.isAssignableFrom(result)
                              || PooledConnection.class.isAssignableFrom(result)
                              || ConnectionBuilder.class.isAssignableFrom(result));
        }
      };

  // Druid declares a class of its own as the result, and a bridge method serves DataSource. Only a
  // pointcut can tell the two apart, as an invocation reports the first for both.
  private static final Pointcut PLAIN = returningConnection(true);
  private static final Pointcut OTHERS = returningConnection(false);

  private final WriteInterceptor interceptor;
  private final DataSource target;

  /** Whether this is the advice of the methods whose caller expects no more than a connection. */
  private final boolean mayReplaceResult;

  private WatchedDataSource(
      WriteInterceptor interceptor, DataSource target, boolean mayReplaceResult) {
    this.interceptor = interceptor;
    this.target = target;
    this.mayReplaceResult = mayReplaceResult;
  }

  /** Returns a data source of the same class where it can, as beans are injected by theirs. */
  public static DataSource of(WriteInterceptor interceptor, DataSource source) {
    // Spring's wrappers get the proxy beneath them. Above a lazy one, it would make that fetch
    // its connections early.
    if (source instanceof DelegatingDataSource outer && outer.getTargetDataSource() != null) {
      DataSource inner = outer.getTargetDataSource();
      DataSource watched = of(interceptor, inner);
      if (watched != inner) {
        outer.setTargetDataSource(watched);
      }
    }
    if (DataSourceChain.of(source).isWatched()) {
      return source;
    }
    ProxyFactory factory = new ProxyFactory(source);
    factory.setProxyTargetClass(canExtend(source.getClass()));
    factory.addAdvisor(
        new DefaultPointcutAdvisor(PLAIN, new WatchedDataSource(interceptor, source, true)));
    factory.addAdvisor(
        new DefaultPointcutAdvisor(OTHERS, new WatchedDataSource(interceptor, source, false)));
    return (DataSource) factory.getProxy();
  }

  private static Pointcut returningConnection(boolean does) {
    return new StaticMethodMatcherPointcut() {
      @Override
      public boolean matches(Method method, Class<?> type) {
        return (method.getReturnType() == Connection.class) == does;
      }
    };
  }

  private static boolean canExtend(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers())
        && !Proxy.isProxyClass(type)
        && Arrays.stream(type.getMethods())
            .filter(method -> method.getDeclaringClass() != Object.class)
            .noneMatch(method -> Modifier.isFinal(method.getModifiers()));
  }

  /** Returns the data source beneath the innermost of these proxies, or null if there is none. */
  public static @Nullable DataSource unwrapWatched(DataSource source) {
    try {
      if (!source.isWrapperFor(WatchedDataSource.class)) {
        return null;
      }
      DataSource target = source.unwrap(WatchedDataSource.class).target;
      DataSource deeper = unwrapWatched(target);
      return deeper != null ? deeper : target;
    } catch (SQLException | RuntimeException cannotTell) {
      return null;
    }
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    @Nullable Object[] arguments = call.getArguments();
    // This is how unwrapWatched finds the proxy beneath other wrappers.
    if (arguments.length == 1 && WatchedDataSource.class.equals(arguments[0])) {
      return method.getName().equals("unwrap") ? this : true;
    }
    Class<?> expected = method.getReturnType();
    if (method.getName().equals("unwrap") && arguments[0] instanceof Class<?> type) {
      Object proxy = ((ProxyMethodInvocation) call).getProxy();
      if (type.isInstance(proxy)) {
        return proxy;
      }
      expected = type;
    }
    // A pool that is asked to evict a connection knows only its own.
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Connection connection) {
        arguments[i] = ProxyClass.targetOf(connection);
      }
    }
    Object result = call.proceed();
    if (result instanceof Connection connection) {
      try {
        return watchOrReport(connection);
      } catch (SQLException | RuntimeException e) {
        try (connection) {
          throw e;
        }
      }
    }
    if (result instanceof DataSource inner) {
      DataSource watched = of(interceptor, inner);
      if (expected.isInstance(watched)) {
        return watched;
      }
    }
    ResolvableType declared = ResolvableType.forMethodReturnType(method);
    if (result != null && expected == Map.class && declared.resolveGeneric(1) == DataSource.class) {
      @SuppressWarnings("unchecked") // As the method declares.
      Map<Object, DataSource> targets = (Map<Object, DataSource>) result;
      return new WatchedTargetMap<>(interceptor, targets);
    }
    if (result != null
        && (result instanceof DataSource
            || holdsDataSources(declared, 2)
            || result instanceof Future
            || GIVES_CONNECTIONS.get(expected))) {
      interceptor.wayToConnectIsUnwatched(target, method.getName());
    }
    return result;
  }

  /** Returns whether the type is a container of data sources, nested no deeper than that. */
  private static boolean holdsDataSources(ResolvableType type, int depth) {
    return depth > 0
        && type.toClass() != Class.class
        && Stream.concat(Stream.of(type.getComponentType()), Arrays.stream(type.getGenerics()))
            .anyMatch(
                element ->
                    DataSource.class.isAssignableFrom(element.toClass())
                        || holdsDataSources(element, depth - 1));
  }

  private Connection watchOrReport(Connection connection) throws SQLException {
    Connection watched =
        mayReplaceResult ? WatchedConnection.of(interceptor, target, connection) : null;
    if (watched != null) {
      return watched;
    }
    interceptor.connectionIsUnwatched(target, connection);
    return connection;
  }
}
