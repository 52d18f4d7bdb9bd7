package io.bloomgate.postgres.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvisibleCommitsTest {
  @ParameterizedTest
  @ValueSource(longs = {1000, (1L << 31) - 50, (1L << 32) - 50, (5L << 32) - 50})
  void transactionIsKeptUntilASnapshotSeesItEvenAsIdsWrapAround(long first) {
    InvisibleCommits invisibleCommits = new InvisibleCommits();
    for (long id = first; id < first + 100; id++) {
      invisibleCommits.add((int) id);
    }
    long mark = invisibleCommits.mark();
    invisibleCommits.add((int) (first + 100));

    long stuck = first + 70;
    invisibleCommits.forgetVisible(new TransactionSnapshot(first + ":" + first + ":"));
    assertThat(invisibleCommits.hasAnyBefore(mark)).isTrue();
    invisibleCommits.forgetVisible(
        new TransactionSnapshot(stuck + ":" + (first + 100) + ":" + stuck));
    assertThat(invisibleCommits.hasAnyBefore(mark)).isTrue();
    invisibleCommits.forgetVisible(
        new TransactionSnapshot((first + 100) + ":" + (first + 100) + ":"));
    assertThat(invisibleCommits.hasAnyBefore(mark)).isFalse();
    assertThat(invisibleCommits.hasAnyBefore(invisibleCommits.mark())).isTrue();
  }
}
