/**
 * The benchmarks of the integrations, which run on the harness of the benchmark jar. Each has a
 * main class whose name ends in {@code Benchmark}.
 */
@NullMarked
package io.bloomgate.bench.integrations;

import org.jspecify.annotations.NullMarked;
