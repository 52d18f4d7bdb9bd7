package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.AllocationFailures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutOfMemoryTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "write",
        "changeKey",
        "generated",
        "async",
        "unknown",
        "timeOut",
        "marked",
        "openWrite",
        "rebuild"
      })
  void noKeyIsLostWhereverMemoryRunsOut(String action) throws Exception {
    for (String mode : List.of("autoCommit", "unmarked")) {
      assertThat(AllocationFailures.atEachPoint(Scenario.class, action, mode)).isGreaterThan(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"added", "addedAndVisible", "rebuild"})
  void noKeyOfAFeedIsLostWhereverMemoryRunsOut(String action) throws Exception {
    assertThat(AllocationFailures.atEachPoint(Scenario.class, action, "feed")).isPositive();
  }

  /** Each action runs while another transaction is open, which commits after two more rebuilds. */
  static final class Scenario implements AllocationFailures.Scenario {
    private FakeDao dao;
    private TestFeed feed;
    private Gate<Long> gate;
    private Gate.Loader<Long, String, RuntimeException> lookup;
    private OpenWrite<Long> open;
    private final List<Long> landLater = new ArrayList<>();

    @Override
    public void prepare(String action, Object mode) {
      dao = new FakeDao(20);
      GateBuilder<Long> builder = dao.builder();
      if (mode.equals("feed")) {
        feed = new TestFeed();
        gate = builder.changes(feed).autoCommit().build();
        feed.listener.started();
        gate.awaitFilters();
      } else {
        builder.soleWriter();
        gate = ready(mode.equals("unmarked") ? builder : builder.autoCommit().cacheBytes(1 << 16));
      }
      lookup =
          mode.equals("autoCommit")
              ? gate.cached(dao::find, String::length)::get
              : key -> gate.get(key, dao::find);
      LongStream.range(0, 9).forEach(i -> lookup.load(i % 3));
      open = gate.beginWrite();
      landLater.clear();
      for (long key = 100; key < 105; key++) {
        open.add(key);
        landLater.add(key);
      }
    }

    @Override
    public void act(String action) {
      switch (action) {
        case "write" -> gate.writeAll(List.of(1L, -1L), () -> update(1, -1));
        case "changeKey" -> gate.changeKey(1L, -1L, () -> dao.rows.put(-1L, dao.rows.remove(1L)));
        case "generated" -> gate.writeGenerated(() -> dao.put(-1), key -> key);
        case "async" -> {
          CompletableFuture<Long> insert = new CompletableFuture<>();
          var unused = gate.writeGenerated(() -> start(-1, insert), CompletableFuture::join);
          insert.complete(dao.put(-1));
        }
        case "unknown" -> gate.writeUnknownKeys(() -> update(1, -1));
        case "timeOut" -> timeOut();
        case "marked" -> {
          try (Transaction mark = gate.transaction()) {
            gate.write(-1L, () -> {});
            gate.writeGenerated(() -> -2L, key -> key);
            gate.write(1L, () -> {});
            mark.commit(() -> update(1, -1, -2));
          }
        }
        case "openWrite" -> {
          try (OpenWrite<Long> write = gate.beginWrite()) {
            write.expectKeys();
            try {
              write.add(dao.put(-1));
            } finally {
              write.keysAdded();
            }
          }
        }
        case "added" -> feed.listener.added(start(-1, -1L));
        case "addedAndVisible" -> feed.listener.addedAndVisible(dao.put(-1));
        default -> rebuild(gate);
      }
    }

    private void update(long... keys) {
      LongStream.of(keys).forEach(key -> dao.rows.put(key, "new"));
    }

    private <T> T start(long key, T result) {
      landLater.add(key);
      return result;
    }

    private void timeOut() {
      try {
        gate.write(
            -1L,
            () -> {
              throw start(-1, new UncheckedIOException(new IOException("timed out")));
            });
      } catch (UncheckedIOException expected) {
        assertThat(expected).hasMessageContaining("timed out");
      }
    }

    @Override
    public void verify() {
      try (Gate<Long> unused = gate) {
        requireRightAnswers();
        outlastInjectedError();
        rebuild(gate);
        rebuild(gate);
        landLater.forEach(dao::put);
        open.close();
        requireRightAnswers();
        if (gate.whyPassingThrough().isEmpty()) {
          assertThat(skips(gate, 999L)).isTrue();
        }
      }
    }

    /** The upkeep's thread may not yet have reported the last error that it was given. */
    private void outlastInjectedError() {
      try {
        gate.awaitFilters();
      } catch (GateException late) {
        assertThat(late).hasRootCauseMessage("injected");
      }
    }

    private void requireRightAnswers() {
      for (long key = -2; key < 105; key++) {
        assertThat(lookup.load(key)).as("key %d", key).isEqualTo(dao.rows.get(key));
      }
    }
  }
}
