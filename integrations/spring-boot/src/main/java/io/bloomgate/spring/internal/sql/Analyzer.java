package io.bloomgate.spring.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;

/** Gives the effects of SQL on some columns, under one catalog. Thread-safe. */
public final class Analyzer {
  private static final int CACHED_CHARS = 4 << 20;

  private final Catalog catalog;
  private final List<Target> targets;
  private final Cache<String, Effects> known =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_CHARS)
          .<String, Effects>weigher((sql, effects) -> sql.length() + 100)
          .build();

  public Analyzer(Catalog catalog, List<Target> targets) {
    this.catalog = catalog;
    this.targets = List.copyOf(targets);
  }

  public Effects effectsOf(String sql) {
    Effects effects = known.getIfPresent(sql);
    if (effects == null) {
      effects = new Analysis(catalog, targets).of(sql);
      known.put(sql, effects);
    }
    return effects;
  }
}
