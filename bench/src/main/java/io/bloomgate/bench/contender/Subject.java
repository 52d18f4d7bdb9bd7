package io.bloomgate.bench.contender;

import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.Lookups;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Stored keys that several contenders can look up: loaded here, or a user's own database. */
public interface Subject {
  long keys();

  Settings settings();

  LookupSource lookups();

  /** Returns lookups of the given keys, in their order. */
  Lookups lookups(List<byte[]> keys) throws Exception;

  /** Builds now what the contenders will need, so that it does not interrupt a later stage. */
  default void prepare(Collection<Contender> contenders) throws Exception {}

  /** Returns a way to open a contender once. Guava has none. */
  Opener opener(Contender contender) throws Exception;

  default Finder open(Contender contender, Settings settings) throws Exception {
    return opener(contender).open(settings);
  }

  /** Reads the contenders' table files once. */
  void fillPageCache(Collection<Contender> contenders) throws Exception;

  /** Returns the memory of the filters that RocksDB itself uses under {@code contender}. */
  long rocksFilterBytes(Contender contender) throws Exception;

  /** Returns whether RocksDB can bypass the page cache here. */
  boolean supportsDirectReads() throws Exception;

  TreeShape shape();

  /** Says what the keys are. */
  String describe();

  /** Returns a subject like this one with fewer keys, if it can be loaded. */
  default Optional<Subject> shrunk(int keys) throws Exception {
    return Optional.empty();
  }
}
