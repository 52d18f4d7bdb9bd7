/**
 * The stored forms and the clock of column families whose entries expire. {@code ExpiringFamily},
 * one package up, says how they work together, and docs/expiry.md has the layout.
 */
@NullMarked
package io.bloomgate.store.internal.expiry;

import org.jspecify.annotations.NullMarked;
