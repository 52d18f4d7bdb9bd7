/**
 * The Bloom filter itself: its bits ({@link io.bloomgate.internal.bloom.BlockedBloom}), the hash of
 * a key, and the formula that sizes a filter. Nothing here knows of segments or backends.
 */
@NullMarked
package io.bloomgate.internal.bloom;

import org.jspecify.annotations.NullMarked;
