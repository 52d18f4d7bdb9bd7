/** Tells a DAO's gate of Spring's transactions. */
@SuppressWarnings("requires-automatic") // Spring's jars have no descriptors.
module io.bloomgate.springtx {
  requires transitive io.bloomgate.core;
  requires spring.beans;
  requires spring.core;
  requires spring.jdbc;
  requires spring.tx;

  exports io.bloomgate.springtx;
}
