/** A change feed on PostgreSQL's logical replication. The way in is {@link PostgresFeed}. */
@NullMarked
package io.bloomgate.postgres;

import org.jspecify.annotations.NullMarked;
