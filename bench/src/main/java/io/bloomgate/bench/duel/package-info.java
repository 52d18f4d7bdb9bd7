/** The same work done by tuned RocksDB and by Bloomgate in turns, in a JVM of its own. */
@NullMarked
package io.bloomgate.bench.duel;

import org.jspecify.annotations.NullMarked;
