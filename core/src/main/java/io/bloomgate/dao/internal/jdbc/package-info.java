/**
 * Reads the keys of a column through JDBC, and checks first that the column is safe to gate.
 *
 * <p>{@link io.bloomgate.dao.internal.jdbc.KeyColumn} finds, checks and scans a column. What
 * differs between databases is in one {@code Dialect} for each. {@code ColumnScan} is the backend
 * that a gate sees.
 */
@NullMarked
package io.bloomgate.dao.internal.jdbc;

import org.jspecify.annotations.NullMarked;
