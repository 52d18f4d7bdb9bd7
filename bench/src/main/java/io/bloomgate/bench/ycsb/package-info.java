/** YCSB's core workloads, driven by YCSB's own library. */
@NullMarked
package io.bloomgate.bench.ycsb;

import org.jspecify.annotations.NullMarked;
