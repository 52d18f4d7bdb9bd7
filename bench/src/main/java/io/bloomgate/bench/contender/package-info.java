/** Bloomgate and its peers behind one interface, and the loaded tree that they share. */
@NullMarked
package io.bloomgate.bench.contender;

import org.jspecify.annotations.NullMarked;
