/** Seeded keys, values and streams of lookups, with the answers that they must get. */
@NullMarked
package io.bloomgate.bench.data;

import org.jspecify.annotations.NullMarked;
