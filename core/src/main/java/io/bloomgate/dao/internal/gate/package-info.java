/**
 * The gate in front of a DAO. It knows no kind of database, only a {@link
 * io.bloomgate.dao.internal.gate.Backend}.
 *
 * <p>Start with {@link io.bloomgate.dao.internal.gate.LookupPath#probe} for a lookup, and with
 * {@link io.bloomgate.dao.internal.gate.WritePath} for a write. {@link
 * io.bloomgate.dao.internal.gate.GateLifecycle} puts the parts together, and scans for the gate's
 * one segment.
 */
@NullMarked
package io.bloomgate.dao.internal.gate;

import org.jspecify.annotations.NullMarked;
