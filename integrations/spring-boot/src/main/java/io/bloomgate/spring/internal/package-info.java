/**
 * Starts the gates. {@link io.bloomgate.spring.internal.BeanHooks} prepares data sources and
 * repositories as Spring makes them. Once all beans exist, {@link
 * io.bloomgate.spring.internal.GateRegistry} checks the database, builds a gate for each column,
 * and binds the repositories' lookups to those.
 */
@NullMarked
package io.bloomgate.spring.internal;

import org.jspecify.annotations.NullMarked;
