/** The Bloom filter, and the gate in front of a DAO. */
@SuppressWarnings("module") // The modules that the internals are exported to are built later.
module io.bloomgate.core {
  requires com.dynatrace.hash4j;
  requires com.github.benmanes.caffeine;
  requires transitive java.sql;
  requires static java.management;
  requires static transitive org.jspecify;

  exports io.bloomgate;
  exports io.bloomgate.dao;
  exports io.bloomgate.filter;
  exports io.bloomgate.internal to
      io.bloomgate.store,
      io.bloomgate.kafka;
  exports io.bloomgate.internal.background to
      io.bloomgate.store,
      io.bloomgate.kafka,
      io.bloomgate.postgres,
      io.bloomgate.spring;
  exports io.bloomgate.internal.cache to
      io.bloomgate.store;
  exports io.bloomgate.internal.generation to
      io.bloomgate.store,
      io.bloomgate.kafka;
  exports io.bloomgate.internal.memory to
      io.bloomgate.store,
      io.bloomgate.kafka;
  exports io.bloomgate.internal.prefix to
      io.bloomgate.store;
  exports io.bloomgate.internal.segment to
      io.bloomgate.store,
      io.bloomgate.kafka;
  exports io.bloomgate.internal.upkeep to
      io.bloomgate.store,
      io.bloomgate.kafka;
  exports io.bloomgate.dao.internal.gate to
      io.bloomgate.spring;
  exports io.bloomgate.dao.internal.jdbc to
      io.bloomgate.postgres,
      io.bloomgate.spring;
}
