package io.bloomgate.dao;

import io.bloomgate.Codec;
import io.bloomgate.dao.internal.gate.PendingKeys;
import io.bloomgate.testing.TestEnvironment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Committed rows in memory. A test plays an open transaction by putting a row later. */
final class FakeDao {
  final Map<Long, String> rows = new ConcurrentHashMap<>();
  final AtomicInteger calls = new AtomicInteger();
  final AtomicInteger scans = new AtomicInteger();

  /** Holds the keys from 0 to {@code count - 1}. */
  FakeDao(int count) {
    LongStream.range(0, count).forEach(this::put);
  }

  /** Makes no checks, and has so few false positives that tests can count calls exactly. */
  GateBuilder<Long> builder() {
    return Gate.builder(Codec.int64())
        .keys(this::forEach)
        .checksPerSecond(0)
        .falsePositiveRate(1e-6);
  }

  static <K> Gate<K> ready(GateBuilder<K> builder) {
    Gate<K> gate = builder.build(new TestEnvironment(), PendingKeys.DEFAULT_LIMIT);
    gate.awaitFilters();
    return gate;
  }

  static void rebuild(Gate<?> gate) {
    gate.rescan();
    gate.awaitFilters();
  }

  static <K> boolean skips(Gate<K> gate, K key) {
    return !gate.contains(key, unused -> true);
  }

  void forEach(Consumer<Long> sink) {
    scans.incrementAndGet();
    rows.keySet().forEach(sink);
  }

  String find(long id) {
    calls.incrementAndGet();
    return rows.get(id);
  }

  Map<Long, String> findAll(List<Long> ids) {
    calls.incrementAndGet();
    Map<Long, String> found = new LinkedHashMap<>();
    ids.forEach(id -> found.compute(id, (key, unused) -> rows.get(key)));
    return found;
  }

  long put(long id) {
    rows.put(id, "row " + id);
    return id;
  }
}
