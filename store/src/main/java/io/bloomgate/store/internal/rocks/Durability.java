package io.bloomgate.store.internal.rocks;

/** What a write survives once it has returned. */
public enum Durability {
  /** Nothing, until its memtable is flushed: it skips the WAL. */
  UNLOGGED,
  /** The death of the process. */
  LOGGED,
  /** Power loss. */
  SYNCED
}
