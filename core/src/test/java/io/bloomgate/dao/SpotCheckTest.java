package io.bloomgate.dao;

import static io.bloomgate.dao.FakeDao.ready;
import static io.bloomgate.dao.FakeDao.rebuild;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SpotCheckTest {
  private final FakeDao dao = new FakeDao(1000);

  @Test
  void writeBehindTheGateIsCaughtAndOpensItUntilARescan() {
    try (Gate<Long> gate = ready(Gate.builder(Codec.int64()).keys(dao::forEach).soleWriter())) {
      LongStream.range(-10, 0).forEach(dao::put);
      for (long i = 0; gate.checks().mismatches() == 0; i++) {
        gate.get(-1 - i % 10, dao::find);
      }
      assertThat(LongStream.range(-10, 0)).allMatch(id -> gate.get(id, dao::find) != null);
      assertThat(gate.whyPassingThrough().orElseThrow()).contains("was not told");
      rebuild(gate);
      assertThat(gate.whyPassingThrough()).isEmpty();
      assertThat(gate.get(-1L, dao::find)).isNotNull();
      assertThat(gate.checks().mismatches()).isEqualTo(1);
    }
  }

  @Test
  void atMostOneAnswerInAHundredIsChecked() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().checksPerSecond(1_000_000))) {
      for (long id = -1; gate.checks().count() < 20; id--) {
        gate.get(id, dao::find);
      }
      assertThat(gate.stats().lookups()).isGreaterThanOrEqualTo(2000);
      assertThat(gate.stats().backendLookups()).isEqualTo(dao.calls.get());
      assertThat(gate.checks().mismatches()).isZero();
    }
  }

  @Test
  void writeThatRacesWithACheckIsNoMismatch() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().shadow(true))) {
      Long written = gate.get(-1L, id -> gate.write(id, () -> dao.put(id)));
      assertThat(written).isEqualTo(-1);
      assertThat(gate.checks().count()).isEqualTo(1);
      assertThat(gate.checks().mismatches()).isZero();
    }
  }

  @Test
  void shadowModeAsksForEverythingAndReportsWhatItWouldHaveDone() {
    try (Gate<Long> gate = ready(dao.builder().soleWriter().shadow(true))) {
      dao.put(-1);
      assertThat(gate.get(-1L, dao::find)).isNotNull();
      assertThat(gate.get(-2L, dao::find)).isNull();
      assertThat(gate.getAll(List.of(1L, -1L, -3L), dao::findAll)).containsOnlyKeys(1L, -1L);
      assertThat(dao.calls).hasValue(3);
      assertThat(gate.stats().skipped()).isEqualTo(4);
      assertThat(gate.checks().count()).isEqualTo(4);
      assertThat(gate.checks().mismatches()).isEqualTo(2);
    }
  }
}
