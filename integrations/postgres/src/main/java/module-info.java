/** A change feed on PostgreSQL's logical replication. */
// The driver has a stable module name, but no descriptor. The starter is built later.
@SuppressWarnings({"requires-automatic", "module"})
module io.bloomgate.postgres {
  requires transitive io.bloomgate.core;
  requires java.naming; // The driver's data source implements one of its interfaces.
  requires org.postgresql.jdbc;

  exports io.bloomgate.postgres;
  exports io.bloomgate.postgres.internal.server to
      io.bloomgate.spring;
}
