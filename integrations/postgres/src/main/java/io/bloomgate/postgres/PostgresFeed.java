package io.bloomgate.postgres;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.dao.GateException;
import io.bloomgate.dao.JdbcKeys;
import io.bloomgate.postgres.internal.FeedSettings;
import io.bloomgate.postgres.internal.FeedSubscription;
import io.bloomgate.postgres.internal.server.FeedConnector;
import io.bloomgate.postgres.internal.server.FeedSource;
import io.bloomgate.postgres.internal.server.Prerequisites;
import java.time.Duration;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells a gate of every key that any writer commits to one column, on PostgreSQL 14 or later.
 *
 * <pre>{@code
 * PostgresFeed<Long> feed = PostgresFeed.builder(url, user, password).int64("users", "id");
 * Gate<Long> gate = Gate.builder(Codec.int64()).keys(feed.keys()).changes(feed).build();
 * }</pre>
 *
 * <p>Strict unless given a {@linkplain Builder#lease lease}: a row that was committed before a
 * lookup began is never called absent. A transaction's own uncommitted rows never reach a feed, so
 * writes that it reads back must go through the gate.
 *
 * <p>Immutable. It connects when a gate is built, and lets go when that gate is closed. Feeds with
 * the same URL, properties and publication share one stream.
 */
public final class PostgresFeed<K> implements ChangeFeed<K> {
  private final FeedSettings<K> settings;

  private PostgresFeed(Builder builder, JdbcKeys<K> keys, Function<String, K> parser) {
    if (builder.alwaysFence && builder.leaseNanos > 0) {
      throw new IllegalStateException("A lease has no fence: call lease(...) or alwaysFence()");
    }
    this.settings =
        new FeedSettings<>(
            new FeedSource(builder.connector, builder.publication),
            builder.schema == null ? keys : keys.inSchema(builder.schema),
            parser,
            builder.leaseNanos,
            builder.alwaysFence);
  }

  /**
   * Returns a builder for feeds from one database. The URL must lead to the primary itself, as a
   * pooler cannot carry replication. A null user or password is left to the URL and the driver.
   */
  public static Builder builder(String url, @Nullable String user, @Nullable String password) {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
    }
    if (password != null) {
      properties.setProperty("password", password);
    }
    return builder(url, properties);
  }

  /** As {@link #builder(String, String, String)}, with any properties of the JDBC driver. */
  public static Builder builder(String url, Properties properties) {
    return new Builder(FeedConnector.of(url, properties));
  }

  /** Returns the scan of the same column. It connects as the feed does, outside any pool. */
  public JdbcKeys<K> keys() {
    return settings.keys();
  }

  /**
   * Checks the server and the table, and starts in the background. If the server is out of reach or
   * the table is missing, the gate passes lookups through while the feed keeps trying.
   *
   * @throws GateException if a setting, a privilege or the table rules the feed out
   */
  @Override
  public Subscription subscribe(Listener<K> listener) {
    Prerequisites.refuseIfUnmet(settings.source(), keys());
    return FeedSubscription.start(settings, listener);
  }

  /** The settings of any number of feeds. Not thread-safe. */
  public static final class Builder {
    private static final Duration MIN_LEASE = Duration.ofMillis(10);
    private static final Duration MAX_LEASE = Duration.ofHours(1);

    private final FeedConnector connector;
    private @Nullable String schema;
    private @Nullable String publication;
    private long leaseNanos;
    private boolean alwaysFence;

    private Builder(FeedConnector connector) {
      this.connector = connector;
    }

    /** Looks for tables in that schema, rather than on the connection's search path. */
    public Builder inSchema(String schema) {
      this.schema = requireNonNull(schema, "The name of the schema cannot be null");
      return this;
    }

    /**
     * Lets absent lookups be answered with no I/O, at a price: another writer's row may be called
     * absent for this long after its commit. Writes through the gate are still found at once.
     */
    public Builder lease(Duration staleness) {
      requireNonNull(staleness, "The lease cannot be null");
      if (staleness.compareTo(MIN_LEASE) < 0 || staleness.compareTo(MAX_LEASE) > 0) {
        throw new IllegalArgumentException(
            "The lease must be from 10 ms to an hour, but is " + staleness);
      }
      this.leaseNanos = staleness.toNanos();
      return this;
    }

    /**
     * Makes a strict feed wait for its fence even while the query would be faster, which spares the
     * database those queries. By default it times both, and takes the faster.
     */
    public Builder alwaysFence() {
      this.alwaysFence = true;
      return this;
    }

    /**
     * Reads an existing publication, named as it is stored, so that the role needs to own nothing.
     * By default the feed makes a publication of its own, and drops it at the end.
     */
    public Builder publication(String name) {
      requireNonNull(name, "The name of the publication cannot be null");
      if (name.isEmpty() || name.indexOf('\0') >= 0) {
        throw new IllegalArgumentException(
            "The name of the publication is empty or contains a NUL");
      }
      this.publication = name;
      return this;
    }

    /** Returns the feed of a column of any integer type, for {@code Codec.int64()}. */
    public PostgresFeed<Long> int64(String table, String column) {
      return new PostgresFeed<>(
          this, JdbcKeys.int64(connector.scans(), table, column), Long::valueOf);
    }

    /** Returns the feed of a column of a character type, for {@code Codec.utf8()}. */
    public PostgresFeed<String> utf8(String table, String column) {
      return new PostgresFeed<>(
          this, JdbcKeys.utf8(connector.scans(), table, column), text -> text);
    }

    /** Returns the feed of a column of the type {@code uuid}, for {@code Codec.uuid()}. */
    public PostgresFeed<UUID> uuid(String table, String column) {
      return new PostgresFeed<>(
          this, JdbcKeys.uuid(connector.scans(), table, column), UUID::fromString);
    }
  }
}
