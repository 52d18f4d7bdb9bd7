/**
 * The one way in which anything is timed, and what every command needs around it: progress, tables
 * and a directory to work in. It knows nothing of RocksDB, so the integrations' benchmarks use it
 * too. Start at {@link io.bloomgate.bench.harness.Comparison}.
 */
@NullMarked
package io.bloomgate.bench.harness;

import org.jspecify.annotations.NullMarked;
