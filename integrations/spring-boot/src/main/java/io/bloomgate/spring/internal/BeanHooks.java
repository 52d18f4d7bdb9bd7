package io.bloomgate.spring.internal;

import static java.util.Objects.requireNonNullElse;

import io.bloomgate.spring.Gated;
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
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.repository.core.support.RepositoryFactoryBeanSupport;

/** Watches each data source, and prepares each gated repository, as Spring makes them. */
public final class BeanHooks implements BeanPostProcessor, Ordered, DisposableBean {
  final RetryQueue retries = new RetryQueue();
  final GatedColumns columns = new GatedColumns(retries);
  final WriteInterceptor writes = new WriteInterceptor(columns, retries);
  final SoleWriterCheck soleWriterCheck = new SoleWriterCheck(columns);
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
    if (bean instanceof RepositoryFactoryBeanSupport<?, ?, ?> factory
        && AnnotatedElementUtils.hasAnnotation(factory.getObjectType(), Gated.class)) {
      GatedRepository repository = new GatedRepository(writes);
      factory.addRepositoryFactoryCustomizer(repository);
      synchronized (this) {
        unfinished.put(name, repository);
      }
    }
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof DataSource source && watching) {
      watchedNames.add(name);
      return WatchedDataSource.of(writes, source);
    }
    // Boot reads a pool's private fields for its meters, and those of a proxy are empty.
    if (bean instanceof DataSourcePoolMetadataProvider provider
        && bean.getClass().getName().startsWith("org.springframework.boot.")) {
      return (DataSourcePoolMetadataProvider)
          source ->
              provider.getDataSourcePoolMetadata(
                  requireNonNullElse(WatchedDataSource.unwrapWatched(source), source));
    }
    if (!(bean instanceof FactoryBean)) {
      finish(name);
    }
    return bean;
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
