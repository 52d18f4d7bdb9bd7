/**
 * What every other package of the store uses: its settings, its exceptions and log, and the names
 * of RocksDB's files.
 */
@NullMarked
package io.bloomgate.store.internal.base;

import org.jspecify.annotations.NullMarked;
