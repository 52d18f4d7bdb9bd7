package io.bloomgate.spring.internal.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;

/** Gives the effects of SQL on some columns, under one catalog. Thread-safe. */
public final class SqlAnalyzer {
  private static final int CACHED_CHARS = 4 << 20;

  private final Catalog catalog;
  private final List<TableColumn> targets;
  private final Cache<String, SqlEffects> known =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_CHARS)
          .<String, SqlEffects>weigher((sql, effects) -> sql.length() + 100)
          .build();

  public SqlAnalyzer(Catalog catalog, List<TableColumn> targets) {
    this.catalog = catalog;
    this.targets = List.copyOf(targets);
  }

  public SqlEffects effectsOf(String sql) {
    SqlEffects effects = known.getIfPresent(sql);
    if (effects == null) {
      effects = new EffectsCollector(catalog, targets).of(sql);
      known.put(sql, effects);
    }
    return effects;
  }
}
