/** Gates that learn of other writers through PostgreSQL's change feed. */
@NullMarked
package io.bloomgate.examples.postgres;

import org.jspecify.annotations.NullMarked;
