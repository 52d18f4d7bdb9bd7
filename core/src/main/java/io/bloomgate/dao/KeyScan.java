package io.bloomgate.dao;

import java.util.function.Consumer;

/** Lists the keys of a backend. {@link JdbcKeys} does so for a column of a table. */
@FunctionalInterface
public interface KeyScan<K> {
  /**
   * Gives the sink, in any order, every key that was committed when this call began and still is.
   * Must throw if it may have missed one, and must not return before the last key is given.
   *
   * <p>The gate calls this on a thread of its own, one call at a time. The sink is thread-safe,
   * ignores null, and throws an unchecked exception when the gate no longer needs the scan.
   */
  void forEach(Consumer<K> sink) throws Exception;
}
