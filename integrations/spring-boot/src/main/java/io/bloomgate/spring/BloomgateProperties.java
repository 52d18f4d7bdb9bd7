package io.bloomgate.spring;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The settings of all gated repositories.
 *
 * @param enabled Whether to gate repositories at all.
 * @param mode Who writes to the database, and so how the gates learn of new keys. Required.
 * @param lease How long a row of another writer may still be called absent. Required in the mode
 *     "lease", and refused in the others.
 * @param falsePositiveRate Share of absent lookups that a full filter lets through.
 * @param filterBudget Most memory for the filter of each column. By default all filters share a
 *     quarter of the heap.
 * @param checksPerSecond How many "absent" answers a second a sole writer checks against the
 *     database, for each column.
 * @param shadow Whether the database still answers every lookup, while the metrics show what the
 *     gates would have done.
 * @param exclude Columns that get no gate, each as "table.column" or "schema.table.column".
 * @param vouchForDataSource Whether you declare that every connection of a DataSource which
 *     Bloomgate does not know leads to the same database, and sends SQL as it is given.
 * @param feed How the change feed connects, or the connection on which a sole writer looks for
 *     others.
 */
@ConfigurationProperties("bloomgate")
public record BloomgateProperties(
    @DefaultValue("true") boolean enabled,
    @Nullable Mode mode,
    @Nullable Duration lease,
    @DefaultValue("0.001") double falsePositiveRate,
    @Nullable DataSize filterBudget,
    @DefaultValue("4") int checksPerSecond,
    @DefaultValue("false") boolean shadow,
    @DefaultValue List<String> exclude,
    @DefaultValue("false") boolean vouchForDataSource,
    @DefaultValue Feed feed) {

  /** Who writes to the database. */
  public enum Mode {
    /** Only this process, through its {@code DataSource} beans. */
    SOLE_WRITER,
    /** Anybody. No committed row is ever called absent. */
    STRICT,
    /** Anybody. Another writer's row may be called absent for as long as the lease. */
    LEASE
  }

  /**
   * The change feed's connection.
   *
   * @param url JDBC URL of the server itself, where the pool goes through a proxy. By default the
   *     pool's.
   * @param username Role that may replicate. By default the pool's.
   * @param password Password of that role. By default the pool's.
   * @param publication Publication to use, in which case the feed runs no DDL.
   * @param alwaysFence Whether a strict lookup waits for the feed even where a query is faster.
   */
  public record Feed(
      @Nullable String url,
      @Nullable String username,
      @Nullable String password,
      @Nullable String publication,
      @DefaultValue("false") boolean alwaysFence) {
    @Override
    public String toString() {
      return "Feed[username=" + username + ", publication=" + publication + "]";
    }
  }

  /** Refuses settings that contradict each other. */
  public BloomgateProperties {
    if (mode == Mode.LEASE && (lease == null || lease.isZero() || lease.isNegative())) {
      throw new IllegalArgumentException(
          "bloomgate.mode=lease needs a positive bloomgate.lease, such as 250ms: how long another"
              + " writer's row may still be called absent");
    }
    if (mode != Mode.LEASE && lease != null) {
      throw new IllegalArgumentException(
          "bloomgate.lease has a meaning only with bloomgate.mode=lease");
    }
  }
}
