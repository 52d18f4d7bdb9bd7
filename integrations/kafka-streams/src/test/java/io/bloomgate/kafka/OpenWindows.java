package io.bloomgate.kafka;

import static io.bloomgate.kafka.OpenStore.NAME;
import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.key;

import io.bloomgate.GateStats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.apache.kafka.test.InternalMockProcessorContext;

/** As {@link OpenStore}, for a window store. */
record OpenWindows(WindowStore<Bytes, byte[]> store, InternalMockProcessorContext<?, ?> context)
    implements AutoCloseable {
  /** The length of a time segment. The store keeps up to three. */
  static final long MINUTE = 60_000;

  static WindowBytesStoreSupplier kafka(Format format, boolean duplicates) {
    return format.windows(Duration.ofMinutes(2), duplicates);
  }

  static WindowBytesStoreSupplier gated(Format format, boolean duplicates) {
    return GatedWindowSupplier.of(kafka(format, duplicates), OpenStore.SMALL);
  }

  static OpenWindows open(Path directory, WindowBytesStoreSupplier supplier) {
    return open(directory, supplier, Map.of());
  }

  static OpenWindows open(
      Path directory, WindowBytesStoreSupplier supplier, Map<String, Object> settings) {
    directory.toFile().mkdirs();
    return new OpenWindows(supplier.get(), OpenStore.context(directory, settings)).reopen();
  }

  /** Initialises the closed store again, as Kafka does when it revives a task. */
  OpenWindows reopen() {
    store.init(context, store);
    return this;
  }

  void put(int from, int to, long time) {
    IntStream.range(from, to).forEach(i -> store.put(key(i), VALUE, time));
  }

  void restore(int from, int to, long time) {
    context.restore(
        NAME, IntStream.range(from, to).mapToObj(i -> logged(key(i), VALUE, time, 0)).toList());
  }

  static KeyValue<byte[], byte[]> logged(Bytes key, byte[] value, long time, int sequence) {
    return KeyValue.pair(WindowKeySchema.toStoreKeyBinary(key, time, sequence).get(), value);
  }

  boolean has(Bytes key) {
    try (var entries = store.fetch(key, 0, Long.MAX_VALUE)) {
      return entries.hasNext();
    }
  }

  /** Returns the keys of a range that a fetch over all times does not find. */
  List<Integer> missing(int from, int to) {
    return IntStream.range(from, to).filter(i -> !has(key(i))).boxed().toList();
  }

  long skippedOfThousand() {
    long before = stats().skipped();
    IntStream.range(0, 1000).forEach(i -> has(key(i + "-absent")));
    return stats().skipped() - before;
  }

  WindowGate gate() {
    return ((GatedWindowStore) store).gate;
  }

  /** Makes the first lookup if there has been none. */
  List<TimeSegment> segments() {
    if (gate().segments() == null) {
      has(key("first lookup"));
    }
    return gate().segments().generations.parts();
  }

  GateStats stats() {
    segments();
    return gate().stats();
  }

  void awaitFilters() throws InterruptedException, ExecutionException {
    for (TimeSegment part : segments()) {
      part.segments().await();
    }
  }

  void rebuild() throws InterruptedException, ExecutionException {
    segments().forEach(part -> part.segments().invalidate());
    awaitFilters();
  }

  @Override
  public void close() {
    store.close();
  }
}
