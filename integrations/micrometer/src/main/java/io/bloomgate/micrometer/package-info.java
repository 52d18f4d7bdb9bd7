/** Micrometer meters for stores and gates. */
@NullMarked
package io.bloomgate.micrometer;

import org.jspecify.annotations.NullMarked;
