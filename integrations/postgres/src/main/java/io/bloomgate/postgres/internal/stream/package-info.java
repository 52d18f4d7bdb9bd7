/**
 * Reads the server's log through logical replication, and establishes how much of it has been read.
 *
 * <p>Start with {@link io.bloomgate.postgres.internal.stream.SharedStream}, which keeps one {@link
 * io.bloomgate.postgres.internal.stream.ReplicationSession} running for all feeds that connect in
 * the same way. A session has two threads. One reads the slot, and hands each decoded key to the
 * {@link io.bloomgate.postgres.internal.stream.ColumnStream} of its column. The other sends
 * heartbeats.
 *
 * <p>No key is missed for three reasons, each of which is explained where it is implemented:
 *
 * <ul>
 *   <li>A key that is not reported is seen by the gate's first scan: {@code
 *       ReplicationSession.openColumn}.
 *   <li>A key that was reported is seen by every later scan: {@code InvisibleCommits}.
 *   <li>A key that was committed before a strict lookup began is reported before the filter
 *       answers: {@code Heartbeat}.
 * </ul>
 */
@NullMarked
package io.bloomgate.postgres.internal.stream;

import org.jspecify.annotations.NullMarked;
