/** Works out what a PostgreSQL statement can do to the gated columns. */
@NullMarked
package io.bloomgate.spring.internal.sql;

import org.jspecify.annotations.NullMarked;
