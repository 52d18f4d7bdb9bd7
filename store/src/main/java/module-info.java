/** A RocksDB key-value store whose absent reads stay in the JVM. */
// RocksDB's jar has no module name of its own, and its options are part of the builder's API.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module io.bloomgate.store {
  requires transitive io.bloomgate.core;
  requires transitive rocksdbjni;
  requires com.dynatrace.hash4j;
  requires static transitive org.jspecify;

  exports io.bloomgate.store;
}
