/**
 * The cache of hot values that stands between the filter and the backend. {@link
 * io.bloomgate.internal.cache.ReadCache} says why it never gives a stale answer.
 */
@NullMarked
package io.bloomgate.internal.cache;

import org.jspecify.annotations.NullMarked;
