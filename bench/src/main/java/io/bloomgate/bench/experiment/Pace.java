package io.bloomgate.bench.experiment;

import io.bloomgate.bench.harness.Rounds;
import java.io.Serializable;
import java.time.Duration;

/**
 * How long to time lookups.
 *
 * @param turn how long one contender runs in one round
 */
public record Pace(Rounds rounds, Duration turn) implements Serializable {}
