/**
 * The segments of one gate, and the protocol by which writes and rebuilds change them.
 *
 * <h2>Why no lookup gives a false negative</h2>
 *
 * <p>The {@link io.bloomgate.internal.segment.LiveTable} has several locks, of which a write takes
 * one and a rebuild all. A write adds its key to the current filter under its lock, and only then
 * goes to the backend. A lookup that could see the key there therefore starts after the add, and
 * finds the bits set, unless the filter was replaced. A rebuild replaces a filter in four steps,
 * which are the methods of {@link io.bloomgate.internal.segment.Replacement}:
 *
 * <ol>
 *   <li>Under the locks, it starts a log of writes, and closes the current {@link
 *       io.bloomgate.internal.segment.WriteEpoch}.
 *   <li>It waits until the writes of every closed epoch have ended.
 *   <li>It scans the backend.
 *   <li>Under the locks, it adds the log to the new filter and publishes the new table.
 * </ol>
 *
 * <p>The locks order each add against steps 1 and 4. The key of an add before step 1 comes from the
 * scan, by the contract below. An add between the two steps is in the log. An add after step 4 goes
 * to the new filter. A lookup that still holds the old table read it before step 4, so it began
 * before any write that the old filter lacks, and may rightly answer as if it had run first.
 *
 * <p>Step 3 may be several scans, each of the keys above those of the last. All of them begin after
 * step 2, so the argument holds for each part of the range. Where a rebuild takes only a part of a
 * segment, the other part keeps the old filter, which every add so far has gone to.
 *
 * <p>A segment can also be {@link io.bloomgate.internal.segment.Segment#extended extended} by an
 * empty filter, between two rebuilds. That takes none of these steps, since no filter is dropped.
 *
 * <p>Lookups read one volatile field and then plain words. Bits are only ever set, so a racing add
 * can change an answer only from "absent" to "maybe".
 *
 * <h2>What a backend must guarantee</h2>
 *
 * <p><b>A {@link io.bloomgate.internal.segment.KeySource#scan scan} gives every key that the
 * backend holds, and every key that was added before step 1 and that the backend may still come to
 * hold. If it may have missed one, it throws.</b>
 *
 * <p>The second half is the hard one. Between its add and the moment when the backend shows it, a
 * key is in no snapshot of the backend, and may be too early for the log. A backend can close that
 * gap in two ways. It can make the rebuild <i>wait</i>, by running the write within an epoch. Or it
 * can have the scan <i>report</i> the keys of the writes that are still open.
 *
 * <table>
 *   <caption>How each backend meets the contract</caption>
 *   <tr><th>backend<th>way<th>why
 *   <tr><td>the store<td>waits
 *       <td>A write to RocksDB is visible when the call returns, so the wait is short, and nothing
 *           has to be remembered for each key.
 *   <tr><td>the DAO gate<td>reports
 *       <td>A transaction can stay open for hours. Under {@code autoCommit()}, {@code PendingKeys}
 *           holds the hashes of open writes, and each scan takes a copy of them before it asks the
 *           database. Otherwise nobody will report a write's end, and its keys go to {@code KeptKeys}:
 *           filters that every lookup also asks, and that no rebuild replaces.
 *   <tr><td>Kafka Streams<td>reports
 *       <td>A store has one writer, which holds a lock from the add until RocksDB, or the list of
 *           uncommitted keys, has the key. A scan takes its view of both under that lock. The list
 *           holds whole keys rather than hashes, because these segments split.
 * </table>
 *
 * <p>A backend that cannot keep the contract for a while, because it does not know the keys of some
 * write, has every lookup pass through until it does know them, or until a later scan has found
 * them.
 *
 * <h2>Snapshots and feeds</h2>
 *
 * <p>A new filter lacks the keys that were deleted before its scan, but an older snapshot still
 * shows them. So each table has a version, a snapshot notes the version just before it is taken,
 * and a lookup in the snapshot passes through any filter that is newer. Where the DAO gate cannot
 * know of the snapshots, it either keeps every key for good, or asks the database for them and
 * waits for their end.
 *
 * <p>A change feed adds another writer's key only after the backend shows it, which is too late for
 * the argument above. The DAO gate therefore gives no "absent" until the feed has confirmed that it
 * has added every key that was committed before the lookup began, or before the lease that the user
 * has chosen.
 */
@NullMarked
package io.bloomgate.internal.segment;

import org.jspecify.annotations.NullMarked;
