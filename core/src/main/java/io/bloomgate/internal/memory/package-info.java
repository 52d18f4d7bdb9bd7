/**
 * The bound on the heap that all gates of a JVM take together. {@link
 * io.bloomgate.internal.memory.HeapShares} has the sizes.
 */
@NullMarked
package io.bloomgate.internal.memory;

import org.jspecify.annotations.NullMarked;
