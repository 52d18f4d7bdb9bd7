/**
 * Opens a directory, which plain RocksDB may have written, without losing its data or its owner's
 * options. Whatever cannot be opened safely is refused before anything has changed.
 *
 * <p>Start at {@link io.bloomgate.store.internal.open.DatabaseOpener}. {@code DirectoryLock} keeps
 * a second writer out, and {@code NativeOptions} restores the stored options, which {@code
 * Plugins}, {@code FormatPolicy} and {@code WalDirectory} check. {@code BlockCaches} and {@code
 * FixedCosts} keep what the options cost within bounds for the whole JVM.
 */
@NullMarked
package io.bloomgate.store.internal.open;

import org.jspecify.annotations.NullMarked;
