/** Measures the DAO gate on a SQL table. */
@NullMarked
package io.bloomgate.bench.dao;

import org.jspecify.annotations.NullMarked;
