package io.bloomgate.kafka;

import static io.bloomgate.kafka.StoreInternals.field;

import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.util.NavigableMap;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.internals.AbstractRocksDBSegmentedBytesStore;
import org.apache.kafka.streams.state.internals.RocksDBWindowStore;
import org.apache.kafka.streams.state.internals.WindowKeySchema;

/**
 * What a gate needs of an open window store, which Kafka offers no API for.
 *
 * @param timeSegments Kafka's own map of the store's RocksDB instances, by their first time divided
 *     by their length. Writes change it, so it is read only under the write lock.
 * @param transactional whether writes reach RocksDB only when the store commits
 */
record WindowInternals(NavigableMap<Long, StateStore> timeSegments, boolean transactional) {

  /** Reads private fields of Kafka's store. Throws for anything that is not exactly as expected. */
  @SuppressWarnings("unchecked")
  static WindowInternals of(StateStore store, long interval) throws UngatedException {
    try {
      Object segmented = ((RocksDBWindowStore) store).wrapped();
      Class<?> type = AbstractRocksDBSegmentedBytesStore.class;
      Object segments = field(type, segmented, "segments");
      Class<?> segmentsType = segments.getClass().getSuperclass();
      if (field(type, segmented, "keySchema").getClass() != WindowKeySchema.class
          || !field(segmentsType, segments, "segmentInterval").equals(interval)) {
        throw StoreInternals.unknown("its keys or its time segments have another layout");
      }
      return new WindowInternals(
          (NavigableMap<Long, StateStore>) field(segmentsType, segments, "segments"),
          KafkaVersion.isAtLeast(4, 4) && (Boolean) field(type, segmented, "transactional"));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      throw StoreInternals.unknown(e);
    }
  }
}
