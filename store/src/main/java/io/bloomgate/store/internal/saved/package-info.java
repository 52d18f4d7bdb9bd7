/**
 * Filters on disk, which spare an open the scan of every key. They are written on closing and into
 * checkpoints, and are only a cache of the database.
 *
 * <p>Start at {@link io.bloomgate.store.internal.saved.SavedFilters}, which says when they can be
 * trusted.
 */
@NullMarked
package io.bloomgate.store.internal.saved;

import org.jspecify.annotations.NullMarked;
