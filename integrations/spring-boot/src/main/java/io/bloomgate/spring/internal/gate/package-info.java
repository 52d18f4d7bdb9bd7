/**
 * The gates of the application's columns, and the reasons for which they pass through. It knows
 * neither repositories nor the proxies of connections. Start with {@link
 * io.bloomgate.spring.internal.gate.GatedColumns}.
 */
@NullMarked
package io.bloomgate.spring.internal.gate;

import org.jspecify.annotations.NullMarked;
