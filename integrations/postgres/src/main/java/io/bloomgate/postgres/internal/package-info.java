/**
 * Connects one gate to the stream of its column. Start with {@link
 * io.bloomgate.postgres.internal.FeedSubscription}, which tells the gate when to scan, and decides
 * for each lookup whether the filter may answer.
 */
@NullMarked
package io.bloomgate.postgres.internal;

import org.jspecify.annotations.NullMarked;
