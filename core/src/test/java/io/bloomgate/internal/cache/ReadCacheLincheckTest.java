package io.bloomgate.internal.cache;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Explores the interleavings of loads and writes of one key, with each Caffeine call as a step. */
@Tag("lincheck")
public class ReadCacheLincheckTest {
  private static final byte[] KEY = {1};
  private static final long HASH = 1;

  /** One value behind a cache. */
  public static class Cached {
    private final ReadCache<Integer> cache = new ReadCache<>(1 << 20, value -> 4);
    private final AtomicReference<Integer> backend = new AtomicReference<>();

    @Operation
    public Integer get() {
      CacheEntry<Integer> hit = cache.get(KEY, HASH);
      if (hit != null) {
        return hit.value();
      }
      long ticket = cache.state(HASH);
      Integer value = backend.get();
      cache.put(KEY, HASH, ticket, value);
      return value;
    }

    @Operation
    public void put(int value) {
      cache.beginWrite(KEY, HASH);
      backend.set(value);
      cache.endWrite(HASH);
    }

    @Operation
    public void deleteAll() {
      cache.beginWriteToAll();
      backend.set(null);
      cache.endWriteToAll();
    }
  }

  private static Actor call(String name, Object... arguments) {
    Method method =
        Arrays.stream(Cached.class.getMethods())
            .filter(candidate -> candidate.getName().equals(name))
            .findAny()
            .orElseThrow();
    return new Actor(method, List.of(arguments));
  }

  /** A stale answer takes several thread switches, so a few scenarios are explored deeply. */
  @Test
  void cacheIsLinearizable() {
    Actor get = call("get");
    List<Actor> before = List.of(call("put", 1));
    ModelCheckingOptions options =
        new ModelCheckingOptions().iterations(0).invocationsPerIteration(2000);
    for (Actor write : List.of(call("put", 2), call("deleteAll"))) {
      options.addCustomScenario(
          new ExecutionScenario(
              before, List.of(List.of(get), List.of(write, get)), List.of(get), null));
      options.addCustomScenario(
          new ExecutionScenario(
              List.of(before.get(0), get),
              List.of(List.of(get, get), List.of(write)),
              List.of(get),
              null));
    }
    options
        .addGuarantee(
            forClasses((String name) -> name.startsWith("com.github.benmanes"))
                .allMethods()
                .treatAsAtomic())
        .check(Cached.class);
  }
}
