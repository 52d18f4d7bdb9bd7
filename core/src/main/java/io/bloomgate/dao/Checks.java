package io.bloomgate.dao;

/**
 * The "absent" answers that a gate has checked against its backend: a few a second, or all of them
 * in shadow mode.
 *
 * @param count the answers checked
 * @param mismatches those for which the backend had the key, though the gate had not been told
 * @param backendNanos the time of the backend calls that were made only to check; in shadow mode,
 *     the time that the gate would have saved
 */
public record Checks(long count, long mismatches, long backendNanos) {}
