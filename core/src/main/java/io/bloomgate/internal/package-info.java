/** Segments, their upkeep and the cache. For Bloomgate's own modules; changes without notice. */
@NullMarked
package io.bloomgate.internal;

import org.jspecify.annotations.NullMarked;
