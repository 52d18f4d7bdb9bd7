/**
 * The SQL that prepares and checks the server: connections, prerequisites, publications and the
 * fingerprint of a table. It starts no stream. Start with {@link
 * io.bloomgate.postgres.internal.server.Prerequisites} for what is refused, and with {@link
 * io.bloomgate.postgres.internal.server.Publication} for how a table gets into the stream.
 */
@NullMarked
package io.bloomgate.postgres.internal.server;

import org.jspecify.annotations.NullMarked;
