/** Small programs that use the store and the gate. */
@NullMarked
package io.bloomgate.examples;

import org.jspecify.annotations.NullMarked;
