/**
 * Puts a gate behind a DAO's own interface. {@link io.bloomgate.dao.internal.proxy.MethodHandlers}
 * collects what the user says of each method, and {@code DaoProxy} sends each call to its handler.
 */
@NullMarked
package io.bloomgate.dao.internal.proxy;

import org.jspecify.annotations.NullMarked;
