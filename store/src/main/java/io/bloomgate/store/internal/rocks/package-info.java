/**
 * RocksDB's native handles, made safe to use: nothing here can be used after it is freed, and no
 * error is taken for an absent key or for the end of a scan. Filters and the cache are not here.
 *
 * <p>Start at {@link io.bloomgate.store.internal.rocks.RocksHandle} for the database, and at {@link
 * io.bloomgate.store.internal.rocks.RocksFamily} for reads and writes.
 */
@NullMarked
package io.bloomgate.store.internal.rocks;

import org.jspecify.annotations.NullMarked;
