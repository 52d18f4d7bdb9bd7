package io.bloomgate.kafka;

import static io.bloomgate.kafka.Format.PLAIN;
import static io.bloomgate.kafka.OpenStore.SMALL;
import static io.bloomgate.kafka.OpenStore.VALUE;
import static io.bloomgate.kafka.OpenStore.gated;
import static io.bloomgate.kafka.OpenStore.kafka;
import static io.bloomgate.kafka.OpenStore.key;
import static io.bloomgate.kafka.OpenStore.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.internal.upkeep.FilterBudget;
import io.bloomgate.kafka.support.Metrics;
import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.apache.kafka.test.InternalMockProcessorContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GatedStoreTest {
  private static final TopicPartition CHANGELOG = new TopicPartition("changelog", 0);

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void everyWayOfWritingReachesTheFilters(Format format) throws Exception {
    try (OpenStore open = open(directory, gated(format, SegmentsFactory.DEFAULT))) {
      open.awaitFilters();
      open.put(0, 10);
      open.restore(10, 20);
      open.store().putAll(List.of(KeyValue.pair(key(20), VALUE), KeyValue.pair(key(21), VALUE)));
      assertThat(open.store().putIfAbsent(key(22), VALUE)).isNull();

      assertThat(open.missing(0, 24)).containsExactly(23);
      assertThat(open.stats().rebuilds()).as("none that could hide a miss").isOne();
      assertThat(open.skippedOfThousand()).isGreaterThan(950);
    }
  }

  @Test
  void restoredStoreHasNoFiltersUntilItIsRead() throws Exception {
    try (OpenStore open = open(directory, gated(PLAIN, SMALL))) {
      Metrics metrics = new Metrics(open.context().metrics()::metrics);
      open.restore(0, 3000);
      assertThat(metrics.sum("segments")).isZero();

      open.awaitFilters();
      assertThat(open.missing(0, 3000)).isEmpty();
      assertThat(open.skippedOfThousand()).isGreaterThan(950);
      assertThat(metrics.sum("skipped-total")).isEqualTo(open.stats().skipped());
      assertThat(metrics.sum("found-total")).isEqualTo(3000);
      assertThat(metrics.sum("filtered-segments")).isGreaterThan(5);
    }
  }

  @Test
  void keysOfAnyLengthAndByteAreScanned() throws Exception {
    List<Bytes> keys = new ArrayList<>();
    for (int length = 0; length < 700; length++) {
      byte[] bytes = new byte[length];
      Arrays.fill(bytes, (byte) (length * 85));
      keys.add(Bytes.wrap(bytes));
    }
    try (OpenStore open = open(directory, gated(PLAIN, SMALL))) {
      keys.forEach(key -> open.store().put(key, VALUE));
      open.awaitFilters();
      assertThat(keys).allMatch(key -> open.store().get(key) != null);
      assertThat(open.stats().keys()).isEqualTo(keys.size());
    }
  }

  @Test
  void deletedKeysGiveTheirMemoryBack() throws Exception {
    try (OpenStore open = open(directory, gated(PLAIN, SegmentsFactory.DEFAULT))) {
      open.put(0, 20_000);
      open.awaitFilters();
      long full = open.stats().filterBytes();
      for (int i = 100; i < 20_000; i++) {
        assertThat(open.store().delete(key(i))).isEqualTo(VALUE);
      }
      open.awaitFilters();
      assertThat(open.stats().filterBytes()).isLessThan(full / 10);
      assertThat(open.missing(0, 101)).containsExactly(100);
    }
  }

  @ParameterizedTest
  @EnumSource
  void switchingOnAndOffKeepsKeysOffsetsAndPosition(Format format) throws Exception {
    for (int run = 0; run < 4; run++) {
      boolean on = run % 2 == 1;
      try (OpenStore open = open(directory, on ? gated(format, SMALL) : kafka(format))) {
        if (on) {
          open.awaitFilters();
        }
        assertThat(open.missing(0, 1000 * run)).isEmpty();
        if (run > 0 && KafkaVersion.isAtLeast(4, 3)) {
          assertThat(open.store().committedOffset(CHANGELOG)).isEqualTo(run - 1);
        }
        // Older stores save their position in a callback, which only a task calls.
        if (run > 0 && KafkaVersion.isAtLeast(4, 4)) {
          assertThat(open.store().getPosition()).isEqualTo(position(run - 1));
        }
        processAt(open, run);
        open.put(1000 * run, 1000 * run + 1000);
        open.commit(Map.of(CHANGELOG, (long) run));
      }
    }
  }

  @Test
  void reopenedStoreSeesKeysWrittenWhileItWasClosed() throws Exception {
    OpenStore first = open(directory, gated(PLAIN, SMALL));
    first.awaitFilters();
    first.close();
    try (OpenStore other = open(directory, kafka(PLAIN))) {
      other.put(0, 100);
    }
    try (OpenStore again = first.reopen()) {
      assertThat(again.missing(0, 100)).isEmpty();
      again.awaitFilters();
      assertThat(again.missing(0, 100)).isEmpty();
      assertThat(again.skippedOfThousand()).isGreaterThan(950);
    }
  }

  @Test
  void closedStoreRefusesLookupsThatAFilterCouldAnswer() throws Exception {
    OpenStore open = open(directory, gated(PLAIN, SMALL));
    open.awaitFilters();
    ReadOnlyKeyValueStore<Bytes, byte[]> view = open.view(IsolationLevel.READ_COMMITTED);
    open.close();
    open.close();
    assertThatThrownBy(() -> open.store().get(key(1)))
        .isInstanceOf(InvalidStateStoreException.class);
    assertThatThrownBy(() -> view.get(key(1))).isInstanceOf(InvalidStateStoreException.class);
    assertThatThrownBy(() -> open.store().delete(key(1)))
        .isInstanceOf(InvalidStateStoreException.class);
  }

  @Test
  void keyQueryKeepsItsPositionAndBound() throws Exception {
    try (OpenStore open = open(directory, gated(PLAIN, SMALL))) {
      open.awaitFilters();
      processAt(open, 4);
      open.put(0, 1);
      processAt(open, 5);
      open.store().delete(key("absent"));

      QueryResult<byte[]> reached = query(open, key(0), 5);
      assertThat(reached.getResult()).isEqualTo(VALUE);
      assertThat(reached.getPosition()).isEqualTo(position(5));
      assertThat(query(open, key("absent"), 6).getFailureReason())
          .isEqualTo(FailureReason.NOT_UP_TO_BOUND);
    }
  }

  @Test
  void unknownRestoreCallbackLeavesTheStoreUngated() {
    RocksDBStore changed =
        new RocksDBStore(OpenStore.NAME, "rocksdb") {
          @Override
          public void init(StateStoreContext context, StateStore root) {
            StateStoreContext elsewhere =
                new InternalMockProcessorContext<>(
                    context.stateDir(), new StreamsConfig(context.appConfigs()));
            super.init(elsewhere, root);
            context.register(root, (key, value) -> put(Bytes.wrap(key), value));
          }
        };
    try (OpenStore open =
        open(directory, GatedKeyValueStore.of(changed, "rocksdb", SMALL), Map.of())) {
      assertThat(open.segments()).isNull();
      open.restore(0, 10);
      assertThat(open.missing(0, 11)).containsExactly(10);
    }
  }

  @Test
  void hundredsOfStoresShareOneBudgetAndOnePool() throws Exception {
    int budget = 100_000;
    SegmentsFactory shared =
        new SegmentsFactory(4_000_000, new FilterBudget(budget), new TestEnvironment());
    List<OpenStore> stores = new ArrayList<>();
    try {
      for (int i = 0; i < 200; i++) {
        OpenStore open = open(directory.resolve("task-" + i), gated(PLAIN, shared));
        stores.add(open);
        open.restore(0, 500);
        open.awaitFilters();
      }
      assertThat(stores).allMatch(open -> open.missing(0, 500).isEmpty());
      for (OpenStore open : stores) {
        open.awaitFilters();
      }
      assertThat(stores.stream().mapToLong(open -> open.stats().filterBytes()).sum())
          .isBetween(budget / 2L, (long) budget);
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().equals("bloomgate-upkeep"))
          .hasSizeLessThanOrEqualTo(4);
    } finally {
      stores.forEach(OpenStore::close);
    }
  }

  private static void processAt(OpenStore open, long offset) {
    open.context()
        .setRecordContext(new ProcessorRecordContext(0, offset, 0, "in", new RecordHeaders()));
  }

  private static Position position(long offset) {
    return Position.emptyPosition().withComponent("in", 0, offset);
  }

  private static QueryResult<byte[]> query(OpenStore open, Bytes key, long bound) {
    return open.store()
        .query(KeyQuery.withKey(key), PositionBound.at(position(bound)), new QueryConfig(false));
  }
}
