package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/** Stored keys that several engines can be opened on: loaded here, or a user's own database. */
public interface StoredData {

  /** Opens one engine, in any JVM, with every entry in it and its filters built. */
  @FunctionalInterface
  interface Opener extends Serializable {

    /** An engine that can be written to gets a copy of its own inside {@code scratch}. */
    Engine open(Path scratch, EngineOptions options) throws Exception;
  }

  long keys();

  TreeShape shape();

  /** Returns the options that Bloomgate's filters were built with. */
  EngineOptions options();

  LookupSource lookups();

  /** Returns lookups of the given keys, in their order. */
  LookupStream lookups(List<byte[]> keys) throws Exception;

  Opener opener(EngineKind kind) throws Exception;

  /** Returns the memory of an engine's filters: RocksDB's own, and those in front of it. */
  long filterBytes(EngineKind kind) throws Exception;

  /** Returns the memory of the filters that Bloomgate puts in front of RocksDB. */
  long gateBytes() throws Exception;

  /** Reads an engine's table files once. */
  void fillPageCache(EngineKind kind) throws Exception;

  /** Returns whether RocksDB can bypass the page cache here. */
  boolean supportsDirectReads() throws Exception;
}
