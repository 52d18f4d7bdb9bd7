/**
 * A change feed on PostgreSQL's logical replication, for gates on tables that have many writers.
 * Start with {@link io.bloomgate.postgres.PostgresFeed}.
 */
@NullMarked
package io.bloomgate.postgres;

import org.jspecify.annotations.NullMarked;
