package io.bloomgate.store.internal.rocks;

/**
 * One SST file of an open database. Its contents never change, and no other file of that database
 * ever gets its number.
 *
 * @param path as RocksDB spells it, which with {@code db_paths} is outside the store's directory
 */
public record TableFile(long number, long bytes, String path) {}
