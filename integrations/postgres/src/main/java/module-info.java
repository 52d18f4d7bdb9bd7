/** A change feed on PostgreSQL's logical replication. */
@SuppressWarnings("requires-automatic") // The driver has a stable module name, but no descriptor.
module io.bloomgate.postgres {
  requires transitive io.bloomgate.core;
  requires java.naming; // The driver's data source implements one of its interfaces.
  requires org.postgresql.jdbc;

  exports io.bloomgate.postgres;
}
