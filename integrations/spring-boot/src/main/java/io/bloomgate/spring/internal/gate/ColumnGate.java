package io.bloomgate.spring.internal.gate;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.Gate;
import io.bloomgate.spring.internal.sql.TableColumn;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The gate of one column, with the reasons to pass through that only the starter knows.
 * Thread-safe.
 */
public final class ColumnGate<K> {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  public final Gate<K> gate;
  public final KeyMapping<K> type;
  final String schema;
  public final TableColumn target;

  /** Whether Hibernate's SQL names the schema, so that no search path can lead elsewhere. */
  final boolean qualified;

  final Set<ColumnWrite<?>> openWrites = ConcurrentHashMap.newKeySet();

  /** Why lookups pass through, besides what the gate itself knows. */
  enum Cause {
    /** Something may be written at any time from now on. */
    UNSEEN_WRITES,
    /** A second application also claims to be the sole writer. */
    OTHER_WRITER,
    /** Several schemas have a table of this name. */
    AMBIGUOUS_NAME,
    /** A connection has changed its search path, and the name has not been checked since. */
    SEARCH_PATH
  }

  // Guarded by this.
  private final Map<Cause, String> reasons = new EnumMap<>(Cause.class);

  /**
   * Open while there is a reason. It makes the gate itself pass through, so that its meters agree.
   */
  private @Nullable ColumnWrite<K> unknownWrite;

  /** Null unless a lookup ignores case. Written under {@link #caseLock}, so the newest wins. */
  private volatile @Nullable CaseCoverage cases;

  private final Object caseLock = new Object();
  private volatile boolean loggedUncoveredKey;

  public ColumnGate(
      Gate<K> gate, KeyMapping<K> type, String schema, TableColumn target, boolean qualified) {
    this.gate = gate;
    this.type = type;
    this.schema = schema;
    this.target = target;
    this.qualified = qualified;
  }

  /** Says why lookups by a table's bare name may not read the scanned table. */
  public static String ambiguityOf(String table) {
    return "several schemas have a table "
        + table
        + ", and the search path decides between them; if the entity has only one of them, name its"
        + " schema in @Table or in hibernate.default_schema";
  }

  public synchronized Optional<String> whyPassingThrough() {
    return reasons.values().stream().findFirst().or(this::whyGatePassesThrough);
  }

  private Optional<String> whyGatePassesThrough() {
    return gate.whyPassingThrough().map(why -> ColumnWrite.explain(FeedUrl.addTo(why), openWrites));
  }

  /** Prepares for lookups that ignore case. */
  public void readCases(DatabaseQueries database) throws SQLException {
    synchronized (caseLock) {
      CaseCoverage coverage = database.caseCoverageOf(schema, target);
      loggedUncoveredKey &= coverage.whyNone() == null;
      cases = coverage;
    }
  }

  /** Call while the gate passes through, after the column's collation may have changed. */
  void renewCases(DatabaseQueries database) throws SQLException {
    synchronized (caseLock) {
      if (cases != null) {
        readCases(database);
      }
    }
  }

  /** Returns whether the gate can answer for the key, case aside. Logs the first time it cannot. */
  public boolean coversCaseOf(String key) {
    CaseCoverage coverage = requireNonNull(cases);
    boolean covered = coverage.covers(key);
    if (!covered && !loggedUncoveredKey) {
      loggedUncoveredKey = true;
      String which =
          coverage.whyNone() != null
              ? ", as " + coverage.whyNone()
              : " for the few keys that have a Greek iota, or a letter that is newer than this JDK."
                  + " Their answers are right, and nothing needs to be done";
      LOG.info(
          "Lookups of "
              + target.table()
              + "."
              + target.column()
              + " that ignore case pass through"
              + which);
    }
    return covered;
  }

  /** While its name is unique, any search path finds the scanned table or none. */
  void checkName(boolean ambiguous) {
    String reason = !qualified && ambiguous ? ambiguityOf(target.table()) : null;
    if (passThrough(Cause.AMBIGUOUS_NAME, reason) && reason != null) {
      LOG.warn(
          "Lookups of " + target.table() + "." + target.column() + " pass through, as " + reason);
    }
  }

  /** Sets a reason to pass through, or clears it with null. Returns whether that is a change. */
  synchronized boolean passThrough(Cause cause, @Nullable String reason) {
    if (reason != null) {
      unknownWrite = unknownWrite != null ? unknownWrite : beginUnknownWrite(reason);
      return reasons.putIfAbsent(cause, reason) == null;
    }
    boolean changed = reasons.remove(cause) != null;
    if (reasons.isEmpty() && unknownWrite != null) {
      unknownWrite.abandon();
      unknownWrite = null;
    }
    return changed;
  }

  /**
   * Begins a write of unknown keys, which makes the gate pass through. Abandoning it ends that at
   * once. Closing it ends that once a scan or the feed has found the keys.
   */
  ColumnWrite<K> beginUnknownWrite(String cause) {
    ColumnWrite<K> write = new ColumnWrite<>(this, () -> cause);
    write.addUnknownKeys();
    return write;
  }
}
