package io.bloomgate.spring.internal.jdbc;

import io.bloomgate.spring.internal.sql.Analyzer;
import io.bloomgate.spring.internal.sql.Catalog;
import io.bloomgate.spring.internal.sql.Effects;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The gates and the catalog by which a transaction is judged, from its start to its end. */
final class Epoch {
  final List<ColumnGate<?>> gates;
  final AtomicInteger open = new AtomicInteger();
  final LongAdder ended = new LongAdder();
  private final @Nullable Analyzer analyzer;

  /** Without a catalog, transactions are only counted. */
  Epoch(List<ColumnGate<?>> gates, @Nullable Catalog catalog) {
    this.gates = List.copyOf(gates);
    this.analyzer =
        catalog == null
            ? null
            : new Analyzer(catalog, gates.stream().map(gate -> gate.target).toList());
  }

  Effects effectsOf(String sql) {
    return analyzer == null ? Effects.NONE : analyzer.effectsOf(sql);
  }
}
