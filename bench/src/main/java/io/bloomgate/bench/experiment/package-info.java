/** The measurements. Each returns its results as records, and prints nothing. */
@NullMarked
package io.bloomgate.bench.experiment;

import org.jspecify.annotations.NullMarked;
