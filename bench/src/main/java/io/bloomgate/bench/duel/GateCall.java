package io.bloomgate.bench.duel;

import io.bloomgate.Codec;
import io.bloomgate.bench.harness.Names;
import io.bloomgate.dao.Gate;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The calls of the DAO gate, on a DAO that costs next to nothing, so that the gate's cost shows.
 */
public enum GateCall {
  GATE_ABSENT,
  GATE_PRESENT,
  GATE_WRITE,
  PROXY_ABSENT,
  PROXY_PRESENT,
  PROXY_WRITE;

  /** Public, so that a proxy can call it. */
  public interface Rows {
    @Nullable Long find(Long id);

    void update(Long id);
  }

  /** The even ids exist, and a row is its id. */
  private static final class EvenRows implements Rows {
    @Override
    public @Nullable Long find(Long id) {
      return id % 2 == 0 ? id : null;
    }

    @Override
    public void update(Long id) {
      Answers.require(id % 2 == 0, "an update named a row that does not exist");
    }
  }

  @SuppressWarnings("NullAway") // It cannot infer that a loader may return null.
  private record GatedRows(Gate<Long> gate, Rows rows) implements Rows {
    @Override
    public @Nullable Long find(Long id) {
      return gate.get(id, rows::find);
    }

    @Override
    public void update(Long id) {
      gate.write(id, () -> rows.update(id));
    }
  }

  @SuppressWarnings("NullAway") // As above.
  Duel duel(int keys, long seed) {
    Rows rows = new EvenRows();
    Gate<Long> gate =
        Gate.builder(Codec.int64())
            .keys(sink -> LongStream.range(0, keys).forEach(row -> sink.accept(2 * row)))
            .soleWriter()
            .autoCommit()
            .build();
    gate.awaitFilters();
    Rows gated =
        switch (this) {
          case GATE_ABSENT, GATE_PRESENT, GATE_WRITE -> new GatedRows(gate, rows);
          case PROXY_ABSENT, PROXY_PRESENT, PROXY_WRITE ->
              gate.wrap(Rows.class, rows).looksUp(Rows::find).writes(Rows::update).build();
        };
    return new Duel(
        new Runner(work(rows, keys, seed), () -> {}),
        new Runner(work(gated, keys, seed), gate::awaitFilters),
        false,
        () -> {});
  }

  private Work work(Rows rows, int keys, long seed) {
    boolean absent = this == GATE_ABSENT || this == PROXY_ABSENT;
    boolean writes = this == GATE_WRITE || this == PROXY_WRITE;
    SplittableRandom random = new SplittableRandom(seed);
    return operations -> {
      Long[] ids =
          random
              .longs(operations, 0, keys)
              .mapToObj(row -> 2 * row + (absent ? 1 : 0))
              .toArray(Long[]::new);
      return () -> {
        for (Long id : ids) {
          if (writes) {
            rows.update(id);
          } else {
            Answers.require((rows.find(id) == null) == absent, "the gate misjudged an id");
          }
        }
      };
    };
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return Names.of(this);
  }
}
