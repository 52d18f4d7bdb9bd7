package io.bloomgate.spring.internal.sql;

import java.util.List;
import java.util.Set;

/**
 * What one string of SQL may do.
 *
 * @param keys the keys that it may add, for each gated column that gets any
 */
public record SqlEffects(List<Keys> keys, Set<Trait> traits) {
  public static final SqlEffects NONE = new SqlEffects(List.of(), Set.of());
  public static final SqlEffects ANYTHING =
      new SqlEffects(List.of(), Set.of(Trait.ANYTHING, Trait.WRITES, Trait.COMMITS));

  /** Where the keys of one column can be learned. */
  public enum Source {
    /** From the parameters and literals. */
    VALUES,
    /** From the rows that the statement returns, if it returns the column. */
    RESULT,
    /** Only by a scan. */
    UNKNOWN
  }

  /** The keys for the gated column of that index. */
  public record Keys(int target, Source source, List<AssignedValue> values) {}

  public enum Trait {
    /** It may write any key, and change what other statements do. */
    ANYTHING,
    /** It writes some table, or calls a function that is not PostgreSQL's own. */
    WRITES,
    COMMITS,
    /** It hands the transaction over to a later {@code COMMIT PREPARED}. */
    PREPARES_TRANSACTION,
    /** It may give the transaction one snapshot for all its statements. */
    SETS_SNAPSHOT,
    /** It may do so for later transactions too. */
    SETS_DEFAULT_SNAPSHOT,
    SETS_SEARCH_PATH,
    /** It may set the search path until the transaction ends. */
    SETS_SEARCH_PATH_LOCALLY
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }
}
