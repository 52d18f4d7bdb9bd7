/**
 * Filters for a backend that is divided by time, and whose oldest part is dropped whole. That frees
 * the part's filter with it, so entries that expire cost no rebuild. Start at {@link
 * io.bloomgate.internal.generation.Generations}.
 */
@NullMarked
package io.bloomgate.internal.generation;

import org.jspecify.annotations.NullMarked;
