package io.bloomgate.bench.harness;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs rival tasks in turns, so that a machine whose speed drifts slows them all alike. The order
 * is reversed after each round, so that none always runs in the wake of the same rival.
 *
 * @param warmUps rounds whose results are dropped
 * @param timed rounds whose results are kept
 */
public record Rounds(int warmUps, int timed) implements Serializable {
  /** One turn of one rival. It times itself, and so can leave its preparation out. */
  @FunctionalInterface
  public interface Task<T> {
    T run() throws Exception;
  }

  /** Times tasks that each return their nanoseconds. The result keeps the order of the map. */
  public <K> Map<K, Timing> time(Map<K, Task<Double>> tasks, Progress progress) throws Exception {
    Map<K, Timing> timings = new LinkedHashMap<>();
    collect(tasks, progress).forEach((name, nanos) -> timings.put(name, new Timing(nanos)));
    return timings;
  }

  /** Returns what each task returned in each timed round. */
  public <K, T> Map<K, List<T>> collect(Map<K, Task<T>> tasks, Progress progress) throws Exception {
    Map<K, List<T>> results = new LinkedHashMap<>();
    tasks.keySet().forEach(name -> results.put(name, new ArrayList<>()));
    List<Map.Entry<K, Task<T>>> order = new ArrayList<>(tasks.entrySet());
    try (Progress.Stage stage = progress.start("Timing", (long) (warmUps + timed) * order.size())) {
      for (int round = -warmUps; round < timed; round++) {
        for (Map.Entry<K, Task<T>> task : order) {
          T result = task.getValue().run();
          if (round >= 0) {
            results.computeIfAbsent(task.getKey(), name -> new ArrayList<>()).add(result);
          }
          stage.advance(1);
        }
        Collections.reverse(order);
      }
    }
    return results;
  }
}
