package io.bloomgate.bench.duel;

import io.bloomgate.bench.harness.Timing;
import java.io.Serializable;

/**
 * The result of a {@link Duel} on one number of threads.
 *
 * @param speed the peer's time over Bloomgate's, round by round
 * @param overallSpeed the same over all rounds together, with Bloomgate's waits for upkeep
 * @param roundsFromDisk rounds that should have read from the page cache, and did not
 */
public record Outcome(
    int threads, Timing peer, Timing gate, Timing speed, double overallSpeed, int roundsFromDisk)
    implements Serializable {}
