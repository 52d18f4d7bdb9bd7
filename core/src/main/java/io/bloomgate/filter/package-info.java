/** A standalone Bloom filter. */
@NullMarked
package io.bloomgate.filter;

import org.jspecify.annotations.NullMarked;
