/**
 * The background work that keeps filters small and accurate. None of it is needed for a right
 * answer: that rests on the segment package alone.
 *
 * <p>{@link io.bloomgate.internal.upkeep.Upkeep} is one gate's loop. It asks the {@code
 * RebuildPlanner} for the most urgent segments, and runs a {@code Rebuild} on them. {@code
 * RebuildPolicy} has the thresholds and sizes, and {@code FilterBudget} shares out memory. Time,
 * threads and the seed all come from an {@link io.bloomgate.internal.upkeep.UpkeepEnvironment}.
 */
@NullMarked
package io.bloomgate.internal.upkeep;

import org.jspecify.annotations.NullMarked;
