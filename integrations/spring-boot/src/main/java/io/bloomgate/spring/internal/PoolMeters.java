package io.bloomgate.spring.internal;

import static java.util.Objects.requireNonNullElse;

import io.bloomgate.spring.internal.jdbc.WatchedDataSource;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/** Boot reads a pool's private fields for its meters, and those of a proxy are empty. */
final class PoolMeters {
  private PoolMeters() {}

  /** Makes Boot's readers of pools look beneath the proxy, and returns any other bean as it is. */
  static Object beneathProxy(Object bean) {
    if (bean instanceof DataSourcePoolMetadataProvider provider
        && bean.getClass().getName().startsWith("org.springframework.boot.")) {
      return (DataSourcePoolMetadataProvider)
          source ->
              provider.getDataSourcePoolMetadata(
                  requireNonNullElse(WatchedDataSource.unwrapWatched(source), source));
    }
    return bean;
  }
}
