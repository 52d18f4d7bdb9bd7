/**
 * Bloomgate's store and its peers behind one interface, and the data that they are opened on. Start
 * at {@link io.bloomgate.bench.contender.Engine} and {@link
 * io.bloomgate.bench.contender.StoredData}.
 */
@NullMarked
package io.bloomgate.bench.contender;

import org.jspecify.annotations.NullMarked;
