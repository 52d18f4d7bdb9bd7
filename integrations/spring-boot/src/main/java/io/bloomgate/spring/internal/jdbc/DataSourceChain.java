package io.bloomgate.spring.internal.jdbc;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.BeansException;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.ClassUtils;

/**
 * The wrappers of a data source, down to its pool or driver. A skipped lookup takes no connection,
 * so nothing shows where its connection would have led. Only classes that are known to have one
 * destination, and to leave SQL as it is, can be gated. They are known by name, as most are absent.
 *
 * @param links from the outermost on, as far as they are known
 * @param whyUnknown why the next one is not known, or null if the chain is whole
 */
public record DataSourceChain(List<Object> links, @Nullable String whyUnknown) {
  private static final String SPRING = "org.springframework.jdbc.datasource.";
  private static final String HIKARI = "com.zaxxer.hikari.HikariDataSource";
  private static final String TOMCAT = "org.apache.tomcat.jdbc.pool.DataSourceProxy";

  private static final class Unknown extends Exception {
    private static final long serialVersionUID = 1;

    Unknown(String what) {
      super(what);
    }
  }

  public static DataSourceChain of(DataSource outermost) {
    List<Object> links = new ArrayList<>();
    try {
      for (Object link = outermost; link != null; ) {
        Object next = inner(link);
        links.add(link);
        link = next;
      }
      return new DataSourceChain(links, null);
    } catch (Unknown e) {
      return new DataSourceChain(links, e.getMessage());
    } catch (BeansException | LinkageError e) {
      return new DataSourceChain(links, "a DataSource of a version that differs (" + e + ")");
    }
  }

  /** Returns whether every connection of the outermost source is watched. */
  boolean isWatched() {
    return links.stream().anyMatch(link -> link instanceof Advised proxy && isWatchingProxy(proxy));
  }

  private static boolean isWatchingProxy(Advised proxy) {
    return Arrays.stream(proxy.getAdvisors())
        .anyMatch(a -> a.getAdvice() instanceof WatchedDataSource);
  }

  /** Returns null for a source that makes its connections from one URL. */
  private static @Nullable Object inner(Object link) throws Unknown {
    if (link instanceof Advised proxy) {
      if (proxy.getTargetSource() instanceof SingletonTargetSource target
          && Arrays.stream(proxy.getAdvisors())
              .allMatch(advisor -> advisor.getAdvice() instanceof WatchedDataSource)) {
        return target.getTarget();
      }
      throw new Unknown("a proxy with advice or a changing target");
    }
    switch (declarer(link, "getConnection")) {
      case HIKARI, TOMCAT -> {
        return property(link, "dataSource");
      }
      case SPRING + "DelegatingDataSource",
          SPRING + "TransactionAwareDataSourceProxy",
          SPRING + "LazyConnectionDataSourceProxy" -> {
        DirectFieldAccessor fields = new DirectFieldAccessor(link);
        if (fields.isReadableProperty("readOnlyDataSource")
            && fields.getPropertyValue("readOnlyDataSource") != null) {
          throw new Unknown("a LazyConnectionDataSourceProxy with a read-only DataSource");
        }
        if (declarer(link, "getTargetDataSource").equals(SPRING + "DelegatingDataSource")) {
          return required(property(link, "targetDataSource"), link);
        }
      }
      case "com.p6spy.engine.spy.P6DataSource" -> {
        return required(new DirectFieldAccessor(link).getPropertyValue("realDataSource"), link);
      }
      case "net.ttddyy.dsproxy.support.ProxyDataSource" -> {
        for (String transformer : List.of("queryTransformer", "parameterTransformer")) {
          requireFrom("net.ttddyy.dsproxy.", property(link, "proxyConfig." + transformer));
        }
        return required(property(link, "dataSource"), link);
      }
      case "com.alibaba.druid.pool.DruidDataSource" -> {
        for (Object filter : (Collection<?>) required(property(link, "proxyFilters"), link)) {
          requireFrom("com.alibaba.druid.", filter);
        }
        return null;
      }
      case "org.apache.commons.dbcp2.BasicDataSource",
          "org.postgresql.ds.common.BaseDataSource",
          SPRING + "AbstractDriverBasedDataSource" -> {
        return null;
      }
      default -> {}
    }
    Object named = Proxy.isProxyClass(link.getClass()) ? Proxy.getInvocationHandler(link) : link;
    throw new Unknown("the DataSource " + named.getClass().getName());
  }

  /** A subclass counts as its parent unless it overrides the method. */
  private static String declarer(Object link, String method) {
    var found = ClassUtils.getMethodIfAvailable(link.getClass(), method, new Class<?>[0]);
    return found == null ? "" : found.getDeclaringClass().getName();
  }

  private static @Nullable Object property(Object link, String path) {
    return PropertyAccessorFactory.forBeanPropertyAccess(link).getPropertyValue(path);
  }

  private static Object required(@Nullable Object inner, Object link) throws Unknown {
    if (inner == null) {
      throw new Unknown("a " + link.getClass().getName() + " that finds its target later");
    }
    return inner;
  }

  /** Refuses a plug-in that may change SQL or its parameters. */
  private static void requireFrom(String library, @Nullable Object plugIn) throws Unknown {
    String name = plugIn == null ? library : plugIn.getClass().getName();
    if (!name.startsWith(library) || name.endsWith("EncodingConvertFilter")) {
      throw new Unknown("the DataSource's plug-in " + name);
    }
  }

  /** Adds the password and the driver's settings that the innermost sources have. */
  public void copyLogin(Properties login) {
    for (Object link : links) {
      if (link instanceof Advised) {
        continue;
      }
      String type = declarer(link, "getConnection");
      if (type.equals(HIKARI) && property(link, "dataSourceProperties") instanceof Map<?, ?> all) {
        all.forEach((name, value) -> login.setProperty(name.toString(), value.toString()));
      }
      String path = type.equals(TOMCAT) ? "poolProperties.password" : "password";
      if (PropertyAccessorFactory.forBeanPropertyAccess(link).isReadableProperty(path)
          && property(link, path) instanceof String password) {
        login.setProperty("password", password);
      }
    }
  }
}
