package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.rebuild;
import static io.bloomgate.dao.FakeDao.skips;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OpenWriteTest {
  private final FakeDao dao = new FakeDao(1000);
  private final Gate<Long> gate = dao.builder().soleWriter().autoCommit().build();
  private final OpenWrite<Long> write = gate.beginWrite();

  @BeforeEach
  void start() {
    gate.awaitFilters();
  }

  @AfterEach
  void close() {
    gate.close();
  }

  @Test
  void keyOutlivesRebuildsUntilTheWriteIsClosed() {
    write.add(-1L);
    rebuild(gate);
    assertThat(gate.mightContain(-1L)).isTrue();
    write.close();
    write.close();
    rebuild(gate);
    assertThat(gate.mightContain(-1L)).isFalse();
    assertThat(gate.stats().lookups()).isZero();
    assertThatThrownBy(() -> write.add(-2L)).hasMessageContaining("has ended");
  }

  @Test
  void lookupsPassThroughWhileKeysAreExpected() {
    write.expectKeys();
    write.expectKeys();
    assertThat(skips(gate, -2L)).isFalse();
    write.add(-1L);
    write.keysAdded();
    assertThat(skips(gate, -1L)).isFalse();
    assertThat(skips(gate, -2L)).isTrue();
  }

  @Test
  void expectedKeyThatNeverArrivesIsFoundByAScan() {
    write.expectKeys();
    dao.put(-1);
    write.close();
    gate.awaitFilters();
    assertThat(skips(gate, -1L)).isFalse();
    assertThat(skips(gate, -2L)).isTrue();
  }

  @Test
  void abandonedWriteCostsNoScan() {
    write.addUnknownKeys();
    assertThat(skips(gate, -1L)).isFalse();
    write.abandon();
    write.close();
    assertThat(skips(gate, -1L)).isTrue();
    assertThat(dao.scans).hasValue(1);
  }
}
