/**
 * The background work that keeps filters small and accurate. Its choices of when and how large
 * affect only speed. But right answers do rest on three of its classes: {@code Rebuild} takes the
 * steps of the segment package in their order, {@code SegmentBuilder} puts every scanned key into
 * the filter, and {@code KeptKeys} never loses one.
 *
 * <p>{@link io.bloomgate.internal.upkeep.Upkeep} is one gate's loop. When its {@code UpkeepTimer}
 * says so, it asks the {@code RebuildPlanner} for the most urgent segments, and runs a {@code
 * Rebuild} on them, whose scan {@code ScanSlices} cuts into short tasks. {@code RebuildPolicy} has
 * the thresholds and sizes, {@code ScanAccount} says what scans may cost, and {@code FilterBudget}
 * shares out memory. Time, threads and the seed all come from an {@link
 * io.bloomgate.internal.upkeep.UpkeepEnvironment}.
 */
@NullMarked
package io.bloomgate.internal.upkeep;

import org.jspecify.annotations.NullMarked;
