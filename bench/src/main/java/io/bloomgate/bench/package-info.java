/** The entry point of the benchmark jar. */
@NullMarked
package io.bloomgate.bench;

import org.jspecify.annotations.NullMarked;
