package io.bloomgate.dao;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LongSetTest {
  @ParameterizedTest
  @ValueSource(ints = {5, 24, 3000})
  void agreesWithAHashSet(int range) {
    Random random = new Random(range);
    LongSet set = new LongSet();
    Set<Long> model = new HashSet<>();
    for (int i = 0; i < 50_000; i++) {
      long value = random.nextInt(range) * 0x9E3779B97F4A7C15L;
      assertThat(set.contains(value)).isEqualTo(model.contains(value));
      if (random.nextBoolean()) {
        assertThat(set.add(value)).isEqualTo(model.add(value));
      } else {
        set.remove(value);
        model.remove(value);
      }
    }
    List<Long> values = new ArrayList<>();
    set.forEach(values::add);
    assertThat(values).hasSize(set.size()).hasSameSizeAs(model).containsAll(model);
  }
}
