package io.bloomgate.dao.internal.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a mapper of MyBatis or MyBatis-Plus shows of itself. It is read by reflection, as core
 * depends on neither. Whatever cannot be read gets the answer that assumes the least.
 */
final class MyBatisMapper {
  /** When the mapper's statements run. */
  enum Timing {
    AT_ONCE,
    /** When the session is flushed. */
    BATCH,
    /** As in a batch within a transaction, and otherwise at once. That is how Spring runs them. */
    BATCH_IN_TRANSACTION,
    /** The session can differ from call to call. */
    UNKNOWN
  }

  private static final Set<String> HANDLERS =
      Set.of(
          "org.apache.ibatis.binding.MapperProxy",
          "com.baomidou.mybatisplus.core.override.MybatisMapperProxy");

  /** For each class that only stands in front of another object, the fields that lead to that. */
  private static final Map<String, List<String>> FRONTS =
      Map.of(
          "org.springframework.aop.framework.JdkDynamicAopProxy",
              List.of("advised", "targetSource", "target"),
          "org.apache.ibatis.session.defaults.DefaultSqlSession", List.of("executor"),
          "org.apache.ibatis.plugin.Plugin", List.of("target"),
          "org.apache.ibatis.executor.CachingExecutor", List.of("delegate"),
          "org.mybatis.spring.SqlSessionTemplate", List.of("executorType"));

  /**
   * The types by which a default method can reach the database without calling its mapper, and the
   * annotation that only MyBatis-Plus's own call of such a method obeys.
   */
  private static final Pattern WAYS_AROUND =
      Pattern.compile(
          "org/apache/ibatis/session/SqlSession|java/sql/Connection|org/springframework/jdbc/"
              + "|com/baomidou/mybatisplus/[a-z/]+"
              + "(MybatisUtils|MybatisBatch|Db(?![A-Z][a-z])|SqlRunner|SqlHelper|InterceptorIgnore)");

  private static final Pattern ONE_INSERT = Pattern.compile("(?i)\\s*insert\\s[^;]*(;\\s*)?");

  private final Object handler;
  private final boolean advised;
  private final Timing timing;

  private MyBatisMapper(Object handler, boolean advised) {
    this.handler = handler;
    this.advised = advised;
    this.timing = timingOf(handler);
  }

  /** Returns null unless the DAO is such a mapper, perhaps behind a proxy of Spring's. */
  static @Nullable MyBatisMapper of(Object dao) {
    try {
      Object handler = behindFronts(dao);
      return HANDLERS.contains(handler.getClass().getName())
          ? new MyBatisMapper(handler, handler != Proxy.getInvocationHandler(dao))
          : null;
    } catch (ReflectiveOperationException | RuntimeException unreadable) {
      return null;
    }
  }

  private static Timing timingOf(Object handler) {
    Object executor;
    try {
      executor = behindFronts(field(handler, "sqlSession"));
    } catch (ReflectiveOperationException | RuntimeException unreadable) {
      return Timing.UNKNOWN;
    }
    return switch (executor instanceof Enum<?> type ? type.name() : executor.getClass().getName()) {
      case "SIMPLE",
          "REUSE",
          "org.apache.ibatis.executor.SimpleExecutor",
          "org.apache.ibatis.executor.ReuseExecutor" ->
          Timing.AT_ONCE;
      case "BATCH" -> Timing.BATCH_IN_TRANSACTION;
      case "org.apache.ibatis.executor.BatchExecutor" -> Timing.BATCH;
      default -> Timing.UNKNOWN;
    };
  }

  private static Object behindFronts(Object front) throws ReflectiveOperationException {
    Object at = Proxy.isProxyClass(front.getClass()) ? Proxy.getInvocationHandler(front) : front;
    List<String> path = FRONTS.get(at.getClass().getName());
    if (path == null) {
      return at;
    }
    for (String name : path) {
      at = field(at, name);
    }
    return behindFronts(at);
  }

  Timing timing() {
    return timing;
  }

  /**
   * Returns whether running a default method's body on the wrapped mapper does what the mapper
   * itself would. Spring's advice, such as a transaction, would be left out. And the body must not
   * go around the mapper, so its interface's class file must not mention a way to.
   */
  boolean onlyRunsBodyOf(Method method) {
    Class<?> owner = method.getDeclaringClass();
    String file = "/" + owner.getName().replace('.', '/') + ".class";
    try (InputStream in = advised ? null : owner.getResourceAsStream(file)) {
      return in != null && !WAYS_AROUND.matcher(new String(in.readAllBytes(), ISO_8859_1)).find();
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** Returns false if the method's statement is known to store no key in its rows when it runs. */
  boolean mayFetchKeys(Method method) {
    try {
      return !call(statement(method), "getKeyGenerator")
          .getClass()
          .getName()
          .equals("org.apache.ibatis.executor.keygen.NoKeyGenerator");
    } catch (ReflectiveOperationException | RuntimeException unreadable) {
      return true;
    }
  }

  /** Returns whether the call is known to run one {@code INSERT} statement, and no other write. */
  boolean isOneInsert(Method method, Object[] arguments) {
    try {
      Object statement = statement(method);
      Object configuration = call(statement, "getConfiguration");
      ClassLoader loader = statement.getClass().getClassLoader();
      Object signature =
          Class.forName("org.apache.ibatis.binding.MapperMethod$MethodSignature", true, loader)
              .getConstructor(
                  Class.forName("org.apache.ibatis.session.Configuration", true, loader),
                  Class.class,
                  Method.class)
              .newInstance(configuration, field(handler, "mapperInterface"), method);
      Object parameters =
          call(signature, "convertArgsToSqlCommandParam", Object[].class, arguments);
      Object sql = call(call(statement, "getBoundSql", Object.class, parameters), "getSql");
      return ONE_INSERT.matcher((String) sql).matches();
    } catch (ReflectiveOperationException | RuntimeException unreadable) {
      return false;
    }
  }

  /** Throws for one that is not under the mapper's own name, where MyBatis looks first. */
  private Object statement(Method method) throws ReflectiveOperationException {
    if (method.isDefault()) {
      throw new NoSuchMethodException("A default method has no statement");
    }
    Object configuration = call(field(handler, "sqlSession"), "getConfiguration");
    Class<?> mapper = (Class<?>) field(handler, "mapperInterface");
    String id = mapper.getName() + "." + method.getName();
    return call(configuration, "getMappedStatement", String.class, id);
  }

  private static Object call(Object target, String name) throws ReflectiveOperationException {
    return target.getClass().getMethod(name).invoke(target);
  }

  private static Object call(Object target, String name, Class<?> type, Object argument)
      throws ReflectiveOperationException {
    return target.getClass().getMethod(name, type).invoke(target, argument);
  }

  private static Object field(Object target, String name) throws ReflectiveOperationException {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field.get(target);
        }
      }
    }
    throw new NoSuchFieldException(name);
  }
}
