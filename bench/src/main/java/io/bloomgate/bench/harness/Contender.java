package io.bloomgate.bench.harness;

import java.io.Serializable;
import java.nio.file.Path;

/**
 * One side of a {@link Comparison}. It is sent to a JVM of its own and started there, so what it
 * captures must be serializable.
 */
@FunctionalInterface
public interface Contender extends Serializable {

  /** Opens what is to be timed, and may keep files in the empty directory {@code scratch}. */
  Work start(Path scratch) throws Exception;
}
