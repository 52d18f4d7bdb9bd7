/** What stores and gates have in common: codecs and statistics. */
@NullMarked
package io.bloomgate;

import org.jspecify.annotations.NullMarked;
