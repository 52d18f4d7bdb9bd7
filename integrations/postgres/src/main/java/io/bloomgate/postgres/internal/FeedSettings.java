package io.bloomgate.postgres.internal;

import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.postgres.internal.server.FeedSource;
import java.util.function.Function;

/**
 * What the user has chosen for the feed of one column.
 *
 * @param parser turns the text of a value in the stream into a key
 * @param leaseNanos 0 for a strict feed
 */
public record FeedSettings<K>(
    FeedSource source,
    JdbcKeys<K> keys,
    Function<String, K> parser,
    long leaseNanos,
    boolean alwaysFence) {}
