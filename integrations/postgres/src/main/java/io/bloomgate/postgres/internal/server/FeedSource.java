package io.bloomgate.postgres.internal.server;

import org.jspecify.annotations.Nullable;

/**
 * Where a feed's changes come from. Feeds with equal sources share one stream.
 *
 * @param publication null if the feed is to make its own
 */
public record FeedSource(FeedConnector connector, @Nullable String publication) {}
