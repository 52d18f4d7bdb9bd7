package io.bloomgate.store.internal.saved;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.internal.saved.SavePolicy.Sizes;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SavePolicyTest {
  private static final long MIB = 1 << 20;
  private static final long GIB = 1 << 30;

  private final SavePolicy policy = new SavePolicy();

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 30, 500, 100_000})
  void savingStaysUnderItsLimitHoweverLargeTheFiltersAre(int storedPerFilterByte) {
    Random random = new Random(storedPerFilterByte);
    long written = 0;
    long saved = 0;
    long uncovered = 0;
    for (int step = 0; step < 10_000; step++) {
      long table = random.nextInt(100) * MIB;
      policy.countWritten(table);
      written += table;
      long stored = Math.min(written, 2 * GIB);
      uncovered = Math.min(stored, uncovered + table);
      Sizes sizes =
          new Sizes(stored, uncovered, random.nextBoolean(), stored / storedPerFilterByte);
      if (policy.shouldSave(sizes, random.nextInt(10) == 0)) {
        policy.countSaved(sizes.filters());
        saved += sizes.filters();
        uncovered = 0;
      }
      assertThat(saved).isLessThanOrEqualTo(written / 20);
    }
    assertThat(saved).isPositive();
  }

  @Test
  void loadLeavesEnoughForASaveInTheNextPause() {
    Sizes sizes = new Sizes(2 * GIB, GIB, false, 5 * MIB);
    policy.countWritten(GIB);
    while (policy.shouldSave(sizes, false)) {
      policy.countSaved(sizes.filters());
    }
    assertThat(policy.shouldSave(sizes, true)).isTrue();
  }

  @Test
  void smallChangeWaitsForAPauseAndNoChangeIsNeverSaved() {
    policy.countWritten(100 * GIB);
    assertThat(policy.shouldSave(new Sizes(GIB, MIB, true, MIB), false)).isFalse();
    assertThat(policy.shouldSave(new Sizes(GIB, MIB, false, MIB), true)).isTrue();
    assertThat(policy.shouldSave(new Sizes(GIB, 0, true, MIB), true)).isTrue();
    assertThat(policy.shouldSave(new Sizes(GIB, 0, false, MIB), true)).isFalse();
    assertThat(policy.shouldSave(new Sizes(MIB, MIB, true, 100), true)).isFalse();
  }

  @Test
  void pausesFlushOnceForEachGibibyte() {
    assertThat(policy.takeFlush(MIB)).isFalse();
    assertThat(policy.takeFlush(10 * MIB)).isTrue();
    policy.countWritten(GIB - 1);
    assertThat(policy.takeFlush(10 * MIB)).isFalse();
    policy.countWritten(1);
    assertThat(policy.takeFlush(10 * MIB)).isTrue();
  }
}
