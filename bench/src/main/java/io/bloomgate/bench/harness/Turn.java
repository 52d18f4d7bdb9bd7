package io.bloomgate.bench.harness;

import java.io.Serializable;

/**
 * What one turn took. Times are for one operation of all threads together.
 *
 * @param nanos the time that counts
 * @param wallNanos the time with the making of keys, by which the next turn is sized
 * @param upkeepNanos the wait for background work after the turn
 * @param jitMillis the time that the JVM spent compiling since its previous turn
 * @param details what {@link Work#afterTurn} returned
 */
record Turn(
    double nanos,
    double wallNanos,
    double upkeepNanos,
    long jitMillis,
    boolean readDisk,
    Serializable details)
    implements Serializable {

  /** Returns this turn with a wait for upkeep as part of its time. */
  Turn longerBy(double wait) {
    return new Turn(nanos + wait, wallNanos, upkeepNanos, jitMillis, readDisk, details);
  }
}
