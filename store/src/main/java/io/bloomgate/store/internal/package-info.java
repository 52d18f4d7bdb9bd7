/**
 * The store behind its API, in bytes: gated column families, and the database that holds them.
 *
 * <p>Start at {@link io.bloomgate.store.internal.GatedFamily}, which has the steps of a write.
 * Those of a lookup are in {@code StoreReader}. {@link io.bloomgate.store.internal.StoreDatabase}
 * opens and closes. The subpackages depend one way: {@code open} and {@code saved} on {@code
 * rocks}, that on {@code damage}, and all on {@code base}.
 */
@NullMarked
package io.bloomgate.store.internal;

import org.jspecify.annotations.NullMarked;
