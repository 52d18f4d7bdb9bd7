package io.bloomgate.dao.internal.proxy;

import io.bloomgate.dao.internal.gate.WritePath;
import io.bloomgate.dao.internal.proxy.DaoProxy.Signature;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The handlers of those methods of one DAO that the user has classified so far. */
public final class MethodHandlers<D> {
  private final Class<D> type;
  private final D dao;
  private final WritePath<?> writes;
  private final @Nullable MyBatisMapper mapper;
  private final Map<Signature, MethodHandler> handlers = new HashMap<>();

  public MethodHandlers(Class<D> type, D dao, WritePath<?> writes) {
    this.type = type;
    this.dao = dao;
    this.writes = writes;
    this.mapper = MyBatisMapper.of(dao);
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

  /** As {@link #add}, for a method that writes. */
  public void addWrite(Method method, Function<WriteMethod, MethodHandler> aroundDao) {
    add(method, direct -> aroundDao.apply(new WriteMethod(method, direct, mapper, writes)));
  }

  /** Returns the methods that still need a word from the user. */
  public List<Method> unclassified() {
    return Arrays.stream(type.getMethods())
        .filter(method -> !Modifier.isStatic(method.getModifiers()) && !method.isBridge())
        .filter(method -> !isClassified(method) && !runsBody(method))
        .toList();
  }

  public boolean isClassified(Method method) {
    return handlers.containsKey(Signature.of(method));
  }

  /** Returns whether all that the DAO does for this method is to run the interface's default. */
  private boolean runsBody(Method method) {
    if (!method.isDefault()) {
      return false;
    }
    try {
      return mapper != null
          ? mapper.onlyRunsBodyOf(method)
          : dao.getClass().getMethod(method.getName(), method.getParameterTypes()).equals(method);
    } catch (NoSuchMethodException e) {
      throw new AssertionError("An implementation has each method of its interface", e);
    }
  }

  /** Returns the wrapped DAO, or throws with the names of the methods that have no handler. */
  public D createProxy() {
    return DaoProxy.create(type, dao, handlers, this::runsBody);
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
