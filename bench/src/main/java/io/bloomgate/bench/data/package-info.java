/**
 * Seeded keys, values and streams of lookups, with the answers that they must get. Start at {@link
 * io.bloomgate.bench.data.Dataset}.
 */
@NullMarked
package io.bloomgate.bench.data;

import org.jspecify.annotations.NullMarked;
