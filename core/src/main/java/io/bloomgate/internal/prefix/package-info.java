/**
 * Filters of key prefixes, which let a scan of an empty range skip the backend. Start at {@link
 * io.bloomgate.internal.prefix.OrderedFilters} for writes, and at {@link
 * io.bloomgate.internal.prefix.PrefixFilters} for scans.
 *
 * <p>The prefixes of one {@link io.bloomgate.PrefixShape} are just another set of keys, with {@link
 * io.bloomgate.internal.Segments} of their own. A prefix is "stored" while some key starts with it.
 * A scan is skipped if all keys in its range would have one and the same prefix, and the filter
 * lacks that.
 *
 * <h2>Why no scan misses an entry</h2>
 *
 * <p>The argument of {@link io.bloomgate.internal.segment} holds for each shape, given three things
 * that a shape's segments share with those of the keys.
 *
 * <ul>
 *   <li><b>The write epochs.</b> A write begins its epoch, then reads the list of shapes, then adds
 *       its prefixes, and then goes to the backend. A new shape is in the list before its first
 *       rebuild closes the epoch. So a write that did not see the shape is in an epoch that the
 *       rebuild waits for, and its prefix comes from the scan.
 *   <li><b>The version.</b> The one number that a snapshot notes tells, for any filter, whether it
 *       was scanned before the snapshot was taken. It also tells a save that some filter may have
 *       shed a deleted key or prefix.
 *   <li><b>The lock for publishing,</b> so that a checkpoint keeps all filters as they are, even
 *       those of a shape that is added meanwhile.
 * </ul>
 *
 * <p>A dropped shape gets no more adds. A scan that still asks it has read the list before the
 * drop, and so began before any write that the filter lacks. A shape that is added again starts
 * with no filter.
 */
@NullMarked
package io.bloomgate.internal.prefix;

import org.jspecify.annotations.NullMarked;
