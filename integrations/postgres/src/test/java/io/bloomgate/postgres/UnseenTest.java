package io.bloomgate.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnseenTest {
  @ParameterizedTest
  @ValueSource(longs = {1000, (1L << 31) - 50, (1L << 32) - 50, (5L << 32) - 50})
  void transactionIsKeptUntilASnapshotSeesItEvenAsIdsWrapAround(long first) {
    Unseen unseen = new Unseen();
    for (long id = first; id < first + 100; id++) {
      unseen.add((int) id);
    }
    long mark = unseen.mark();
    unseen.add((int) (first + 100));

    long stuck = first + 70;
    unseen.forgetVisible(new Snapshot(first + ":" + first + ":"));
    assertThat(unseen.hasAnyBefore(mark)).isTrue();
    unseen.forgetVisible(new Snapshot(stuck + ":" + (first + 100) + ":" + stuck));
    assertThat(unseen.hasAnyBefore(mark)).isTrue();
    unseen.forgetVisible(new Snapshot((first + 100) + ":" + (first + 100) + ":"));
    assertThat(unseen.hasAnyBefore(mark)).isFalse();
    assertThat(unseen.hasAnyBefore(unseen.mark())).isTrue();
  }
}
