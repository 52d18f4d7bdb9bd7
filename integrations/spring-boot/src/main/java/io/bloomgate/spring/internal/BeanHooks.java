package io.bloomgate.spring.internal;

import io.bloomgate.spring.internal.gate.GatedColumns;
import io.bloomgate.spring.internal.gate.RetryQueue;
import io.bloomgate.spring.internal.gate.SoleWriterCheck;
import io.bloomgate.spring.internal.jdbc.WatchedDataSource;
import io.bloomgate.spring.internal.jdbc.WriteInterceptor;
import io.bloomgate.spring.internal.repository.GatedRepository;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.core.Ordered;

/**
 * Watches each data source, and prepares each gated repository, as Spring makes them. This class
 * must load on any version of Spring Data and Hibernate, and so names none of their types.
 */
public final class BeanHooks implements BeanPostProcessor, Ordered, DisposableBean {
  final RetryQueue retries = new RetryQueue();
  final GatedColumns columns = new GatedColumns(retries);
  final WriteInterceptor writes = new WriteInterceptor(columns, retries);
  final SoleWriterCheck soleWriterCheck = new SoleWriterCheck(columns);

  /** Why the versions of the libraries rule gates out, in which case no bean is touched. */
  final @Nullable String whyUnknown = KnownVersions.whyUnknown();

  private final boolean watching;
  private final Set<String> watchedNames = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private final Map<String, GatedRepository> unfinished = new LinkedHashMap<>();
  private final List<GatedRepository> finished = new ArrayList<>();
  private @Nullable Consumer<List<GatedRepository>> receiver;

  public BeanHooks(boolean watching) {
    this.watching = watching;
  }

  /** First, so that the proxy is innermost, and sees the SQL as other wrappers leave it. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    GatedRepository repository = whyUnknown == null ? GatedRepository.addTo(bean, writes) : null;
    if (repository != null) {
      synchronized (this) {
        unfinished.put(name, repository);
      }
    }
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (whyUnknown != null) {
      return bean;
    }
    if (bean instanceof DataSource source && watching) {
      watchedNames.add(name);
      return WatchedDataSource.of(writes, source);
    }
    if (!(bean instanceof FactoryBean)) {
      finish(name);
    }
    return PoolMeters.beneathProxy(bean);
  }

  private void finish(String name) {
    GatedRepository repository;
    Consumer<List<GatedRepository>> now;
    synchronized (this) {
      repository = unfinished.remove(name);
      now = receiver;
      if (repository != null && now == null) {
        finished.add(repository);
      }
    }
    if (repository != null && now != null) {
      now.accept(List.of(repository));
    }
  }

  /** Reports the data sources that were made before these hooks, or registered ready-made. */
  void reportUnwatchedSources(SingletonBeanRegistry beans) {
    for (String name : beans.getSingletonNames()) {
      if (!watchedNames.contains(name)
          && beans.getSingleton(name) instanceof DataSource source
          && WatchedDataSource.unwrapWatched(source) == null) {
        writes.beanIsUnwatched(name, source);
      }
    }
  }

  /** Returns the repositories whose factories exist, but which nobody has asked for. */
  synchronized List<String> unfinishedNames() {
    return List.copyOf(unfinished.keySet());
  }

  /** Gives the receiver the repositories made so far, and any later one as it is made. */
  void handOver(Consumer<List<GatedRepository>> receiver) {
    List<GatedRepository> ready;
    synchronized (this) {
      this.receiver = receiver;
      ready = List.copyOf(finished);
      finished.clear();
    }
    if (!ready.isEmpty()) {
      receiver.accept(ready);
    }
  }

  /** Spring makes this bean before the pools, and so destroys it once they can write no more. */
  @Override
  public void destroy() {
    soleWriterCheck.close();
  }
}
