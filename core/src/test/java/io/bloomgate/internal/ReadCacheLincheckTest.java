package io.bloomgate.internal;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.junit.jupiter.api.Test;

/** Explores the interleavings of loads and writes of one key, with each Caffeine call as a step. */
public class ReadCacheLincheckTest {
  private static final byte[] KEY = {1};
  private static final long HASH = 1;

  /** One value behind a cache. */
  public static class Cached {
    private final ReadCache<Integer> cache = new ReadCache<>(1 << 20, value -> 4);
    private final AtomicReference<Integer> backend = new AtomicReference<>();

    @Operation
    public Integer get() {
      ReadCache.Entry<Integer> hit = cache.get(KEY, HASH);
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

  @Test
  void cacheIsLinearizable() {
    new ModelCheckingOptions()
        .threads(2)
        .actorsBefore(1)
        .actorsPerThread(2)
        .actorsAfter(1)
        .iterations(25)
        .invocationsPerIteration(250)
        .addGuarantee(
            forClasses((String name) -> name.startsWith("com.github.benmanes"))
                .allMethods()
                .treatAsAtomic())
        .check(Cached.class);
  }
}
