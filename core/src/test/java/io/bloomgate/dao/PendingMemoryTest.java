package io.bloomgate.dao;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.internal.memory.HeapShares;
import io.bloomgate.internal.memory.MemoryPool;
import io.bloomgate.testing.Eventually;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The keys of open writes take their memory from the pool that all gates share. */
class PendingMemoryTest {
  private static final MemoryPool POOL = HeapShares.WORKSPACE;
  private static final int KEYS = 20_000;

  private final FakeDao dao = new FakeDao(10);
  private final Gate<Long> gate =
      FakeDao.ready(dao.builder().soleWriter().autoCommit().cacheBytes(1 << 20));
  private final long free = POOL.free();
  private final List<MemoryPool.Reservation> taken = new ArrayList<>();

  @AfterEach
  void closeGate() {
    refillPool();
    gate.close();
  }

  /** Leaves too little for pending keys, as other gates might. */
  private void drainPool() {
    while (POOL.free() > free / 8) {
      taken.add(POOL.needed());
      assertThat(taken.get(taken.size() - 1).tryGrow(POOL.free() / 4)).isTrue();
    }
  }

  private void refillPool() {
    taken.forEach(MemoryPool.Reservation::release);
  }

  private OpenWrite<Long> beginWrite() {
    OpenWrite<Long> write = gate.beginWrite();
    LongStream.range(100, 100 + KEYS).forEach(write::add);
    return write;
  }

  private void assertNoneSkipped(int keys) {
    assertThat(LongStream.range(100, 100 + keys).filter(key -> FakeDao.skips(gate, key))).isEmpty();
  }

  private void awaitMemory() {
    Eventually.await("the memory to come back", () -> POOL.free() >= free);
  }

  @Test
  void keysAreReservedUntilTheWriteEnds() {
    try (OpenWrite<Long> unused = beginWrite()) {
      FakeDao.rebuild(gate);
      assertThat(free - POOL.free()).isBetween(8L * KEYS, 16L * KEYS);
      assertNoneSkipped(KEYS);
      assertThat(FakeDao.skips(gate, -1L)).isTrue();
    }
    awaitMemory();
  }

  @Test
  void closingTheGateGivesBackTheMemoryOfAWriteThatNeverEnds() {
    OpenWrite<Long> write = beginWrite();
    gate.close();
    LongStream.range(0, KEYS).forEach(write::add);
    awaitMemory();
  }

  @Test
  void writeThatFindsNoMemoryPassesThroughUntilAScanHasItsKeys() {
    drainPool();
    try (OpenWrite<Long> unused = beginWrite()) {
      refillPool();
      FakeDao.rebuild(gate);
      assertThat(FakeDao.skips(gate, -1L)).isFalse();
      assertNoneSkipped(KEYS);
      LongStream.range(100, 100 + KEYS).forEach(dao::put);
    }
    assertNoneSkipped(KEYS);
    gate.awaitFilters();
    assertNoneSkipped(KEYS);
    assertThat(FakeDao.skips(gate, -1L)).isTrue();
    awaitMemory();
  }

  @Test
  void transactionThatFindsNoMemoryLosesNoKeyAndLeavesNothingStaleInTheCache() {
    CachedLookup<Long, String, RuntimeException> names = gate.cached(dao::find, String::length);
    LongStream.range(0, 3).forEach(n -> names.get(1L));
    drainPool();
    try (Transaction unused = gate.transaction()) {
      LongStream.range(100, 200).forEach(key -> gate.write(key, () -> null));
      gate.write(1L, () -> dao.rows.put(1L, "changed"));
      refillPool();
      FakeDao.rebuild(gate);
      LongStream.range(100, 200).forEach(dao::put);
    }
    assertNoneSkipped(100);
    gate.awaitFilters();
    assertNoneSkipped(100);
    assertThat(names.get(1L)).isEqualTo("changed");
    assertThat(FakeDao.skips(gate, -1L)).isTrue();
  }
}
