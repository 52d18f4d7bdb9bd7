/**
 * Notices lost writes, which RocksDB's recovery would pass over in silence.
 *
 * <p>While a store is open, {@code DurableRecorder} notes how much of RocksDB's logs is on disk.
 * Before the next open, {@link io.bloomgate.store.internal.damage.DamageCheck} compares the files
 * with that; start there. {@code Recovery} then opens the database, and salvages it if asked to.
 * {@code Compactions} uses the same reader of logs to tell saved filters which tables were made
 * from which.
 */
@NullMarked
package io.bloomgate.store.internal.damage;

import org.jspecify.annotations.NullMarked;
