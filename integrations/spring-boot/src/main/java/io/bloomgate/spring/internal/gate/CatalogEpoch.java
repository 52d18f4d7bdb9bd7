package io.bloomgate.spring.internal.gate;

import io.bloomgate.spring.internal.sql.Catalog;
import io.bloomgate.spring.internal.sql.SqlAnalyzer;
import io.bloomgate.spring.internal.sql.SqlEffects;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One version of the gates and the catalog. A transaction's statements are all analysed with the
 * epoch in which it began, and the epoch counts the transactions that use it. Thread-safe.
 */
public final class CatalogEpoch {
  /** In the order of the indexes that {@link #effectsOf} gives. */
  public final List<ColumnGate<?>> gates;

  final AtomicInteger open = new AtomicInteger();
  final LongAdder ended = new LongAdder();
  private final @Nullable SqlAnalyzer analyzer;

  /** Without a catalog, transactions are only counted. */
  CatalogEpoch(List<ColumnGate<?>> gates, @Nullable Catalog catalog) {
    this.gates = List.copyOf(gates);
    this.analyzer =
        catalog == null
            ? null
            : new SqlAnalyzer(catalog, gates.stream().map(gate -> gate.target).toList());
  }

  public SqlEffects effectsOf(String sql) {
    return analyzer == null ? SqlEffects.NONE : analyzer.effectsOf(sql);
  }

  /** Says that a transaction which {@link GatedColumns#enter} has counted has ended. */
  public void leave() {
    ended.increment();
    open.decrementAndGet();
  }
}
