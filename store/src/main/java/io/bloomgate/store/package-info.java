/**
 * A RocksDB key-value store whose absent reads stay in the JVM. Start at {@link
 * io.bloomgate.store.KeyValueStore}.
 */
@NullMarked
package io.bloomgate.store;

import org.jspecify.annotations.NullMarked;
