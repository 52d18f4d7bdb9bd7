/** JMH suites for the filter and the store. */
@NullMarked
package io.bloomgate.bench.jmh;

import org.jspecify.annotations.NullMarked;
