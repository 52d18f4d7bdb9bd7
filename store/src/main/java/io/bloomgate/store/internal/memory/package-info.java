/**
 * Keeps the memtables and the WALs of all open stores within bounds that they share.
 *
 * <p>Start at {@link io.bloomgate.store.internal.memory.StoreMemory}, which is one store's part.
 * {@code FlushBound} decides what to flush and when.
 */
@NullMarked
package io.bloomgate.store.internal.memory;

import org.jspecify.annotations.NullMarked;
