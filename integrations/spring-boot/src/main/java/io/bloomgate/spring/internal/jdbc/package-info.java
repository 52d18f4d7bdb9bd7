/**
 * Puts a proxy around each data source, and around all that it hands out, in order to tell the
 * gates of every key that the application writes. An object behind such a proxy is called
 * <i>watched</i>.
 *
 * <p>Start with {@link io.bloomgate.spring.internal.jdbc.WatchedConnection}. No write is missed,
 * for these reasons:
 *
 * <ol>
 *   <li>Before a statement is sent, {@link io.bloomgate.spring.internal.jdbc.TransactionWrites}
 *       gives each gate the keys that it may add. If they cannot be read from the SQL and its
 *       parameters, the gate passes through until they are known: from the statement's result, from
 *       a scan or from the feed.
 *   <li>Those writes stay open until the server says that the transaction has ended, so a rebuild
 *       in the meantime keeps their keys.
 *   <li>Whatever the application gets that could write unwatched, such as the driver's own
 *       connection, counts as a write of unknown keys for as long as it can be used.
 *   <li>{@link io.bloomgate.spring.internal.gate.GatedColumns} allows for transactions that were
 *       analysed with a catalog that has gone out of date.
 * </ol>
 */
@NullMarked
package io.bloomgate.spring.internal.jdbc;

import org.jspecify.annotations.NullMarked;
