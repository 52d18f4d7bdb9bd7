package io.bloomgate.bench.harness;

import java.io.Serializable;

/** Takes one contender through its turns, in this JVM or in another. */
interface Runner {

  /** One turn. A {@code whole} one is timed from its first operation on. */
  record Request(long operations, int threads, boolean whole) implements Serializable {}

  /** Waits until the contender has started. Contenders start side by side, to save time. */
  default void awaitStart() throws Exception {}

  Turn run(Request request) throws Exception;

  void close() throws Exception;
}
