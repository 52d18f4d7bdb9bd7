/** Kafka Streams' RocksDB stores behind a gate. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // As Kafka ships them.
module io.bloomgate.kafka {
  requires io.bloomgate.core;
  requires kafka.clients;
  requires transitive kafka.streams;
  requires rocksdbjni;

  exports io.bloomgate.kafka;
}
