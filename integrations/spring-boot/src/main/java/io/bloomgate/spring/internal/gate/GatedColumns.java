package io.bloomgate.spring.internal.gate;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.internal.gate.ColumnGate.Cause;
import io.bloomgate.spring.internal.sql.Catalog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The gates of one application, and the catalog with which writes to them are analysed.
 * Thread-safe.
 *
 * <p>A transaction tells the gates of its keys as the {@link CatalogEpoch} of its start requires.
 * That is not enough once the epoch is out of date: the transaction knows nothing of a gate that
 * was added since, or of a new trigger. So each such change takes three steps.
 *
 * <ol>
 *   <li>The gates concerned begin a write of unknown keys, and so pass through.
 *   <li>The catalog is read, and a new epoch is published.
 *   <li>Once every transaction of an older epoch has ended, those writes are closed. The gates then
 *       scan, or let their feed catch up, and filter again.
 * </ol>
 */
public final class GatedColumns {
  private static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  private final RetryQueue retries;
  private volatile CatalogEpoch epoch = new CatalogEpoch(List.of(), null);

  /** Known from before there is any gate. */
  private volatile @Nullable DatabaseQueries database;

  // Guarded by this.
  private final List<CatalogEpoch> retired = new ArrayList<>();
  private final Map<Cause, String> reasons = new EnumMap<>(Cause.class);
  private long pathChanges;
  private boolean checksNames;

  /** The writes of step 1, for a change whose reading of the catalog has not begun. */
  private @Nullable List<ColumnWrite<?>> awaitingCatalog;

  public GatedColumns(RetryQueue retries) {
    this.retries = retries;
  }

  /** Counts a new transaction in the current epoch, until it calls {@link CatalogEpoch#leave}. */
  public CatalogEpoch enter() {
    while (true) {
      CatalogEpoch current = epoch;
      current.open.incrementAndGet();
      // If it has been replaced meanwhile, it may already have been found to have no transactions.
      if (current.equals(epoch)) {
        return current;
      }
      current.open.decrementAndGet();
    }
  }

  /** Call before new gates are built, and finish the result afterwards. One at a time. */
  public Addition beginAddition(DatabaseQueries database, boolean soleWriter) throws SQLException {
    this.database = database;
    CatalogEpoch before = epoch;
    long ended = before.ended.sum();
    // A statement of a process that has died runs on, and may commit after the scan.
    Set<String> unwatched = soleWriter ? database.busyTransactions() : new HashSet<>();
    return new Addition(before, ended, unwatched, database.catalog());
  }

  /**
   * Adds gates. Each began to scan when it was built, while no transaction knew of it, so that scan
   * counts only if no transaction turns out to have run beside it.
   */
  public final class Addition {
    public final Catalog catalog;
    private final CatalogEpoch before;
    private final long endedBefore;

    /** The server's transactions at the beginning, which may be of an earlier process. */
    private final Set<String> unwatched;

    private Addition(
        CatalogEpoch before, long endedBefore, Set<String> unwatched, Catalog catalog) {
      this.before = before;
      this.endedBefore = endedBefore;
      this.unwatched = unwatched;
      this.catalog = catalog;
    }

    /** Lookups may use the gates once this has returned. */
    public void finish(List<ColumnGate<?>> added) {
      List<ColumnWrite<?>> writes = beginUnknownWrites(added);
      boolean noOtherTransaction;
      List<CatalogEpoch> older;
      synchronized (GatedColumns.this) {
        noOtherTransaction =
            unwatched.isEmpty()
                && retired.isEmpty()
                && before.equals(epoch)
                && awaitingCatalog == null;
        List<ColumnGate<?>> all = new ArrayList<>(epoch.gates);
        all.addAll(added);
        // The catalog may be older than one that was published meanwhile.
        if (!before.equals(epoch)) {
          schemaMayHaveChanged();
        }
        older = publish(all, catalog);
      }
      retries.add(
          () -> {
            if (!haveEnded(older) || !database().haveEnded(unwatched)) {
              return false;
            }
            if (!noOtherTransaction || before.ended.sum() != endedBefore) {
              schemaMayHaveChanged();
            }
            writes.forEach(ColumnWrite::abandon);
            return true;
          });
    }
  }

  /** Passes lookups through until the catalog has been read again and the keys are known. */
  public synchronized void schemaMayHaveChanged() {
    if (epoch.gates.isEmpty()) {
      return;
    }
    List<ColumnWrite<?>> earlier = awaitingCatalog;
    awaitingCatalog = beginUnknownWrites(epoch.gates);
    if (earlier != null) {
      // The reading that is due will serve this change too. The new writes cover any newer gates.
      earlier.forEach(ColumnWrite::abandon);
      return;
    }
    List<ColumnWrite<?>> writes = new ArrayList<>();
    retries.add(() -> renewCatalog(writes));
  }

  /** Takes steps 2 and 3. The list is filled by the first attempt, and kept for later ones. */
  private boolean renewCatalog(List<ColumnWrite<?>> writes) throws SQLException {
    synchronized (this) {
      // A change after this point needs a reading of its own.
      if (writes.isEmpty()) {
        writes.addAll(requireNonNull(awaitingCatalog));
        awaitingCatalog = null;
      }
    }
    Catalog catalog = database().catalog();
    for (ColumnGate<?> gate : epoch.gates) {
      gate.renewCases(database());
    }
    List<CatalogEpoch> older;
    synchronized (this) {
      older = publish(epoch.gates, catalog);
    }
    retries.add(
        () -> {
          boolean done = haveEnded(older);
          if (done) {
            writes.forEach(ColumnWrite::close);
          }
          return done;
        });
    return true;
  }

  private static List<ColumnWrite<?>> beginUnknownWrites(List<ColumnGate<?>> gates) {
    String cause = "the schema is being read, or a transaction from before that is still open";
    return gates.stream().<ColumnWrite<?>>map(gate -> gate.beginUnknownWrite(cause)).toList();
  }

  /** Starts a new epoch, and returns the older ones that may still have transactions. */
  private synchronized List<CatalogEpoch> publish(List<ColumnGate<?>> gates, Catalog catalog) {
    for (ColumnGate<?> gate : gates) {
      gate.checkName(catalog.isAmbiguous(gate.target.table()));
      reasons.forEach(gate::passThrough);
    }
    retired.add(epoch);
    epoch = new CatalogEpoch(gates, catalog);
    retired.removeIf(old -> old.open.get() == 0);
    return List.copyOf(retired);
  }

  private static boolean haveEnded(List<CatalogEpoch> epochs) {
    return epochs.stream().allMatch(old -> old.open.get() == 0);
  }

  /** Sets a reason for all gates, now and later, to pass through. Null clears it. */
  synchronized void passThrough(Cause cause, @Nullable String reason) {
    if (reason == null) {
      reasons.remove(cause);
    } else {
      reasons.putIfAbsent(cause, reason);
    }
    epoch.gates.forEach(gate -> gate.passThrough(cause, reason));
  }

  public synchronized void passThroughForGood(String reason) {
    if (!reasons.containsKey(Cause.UNSEEN_WRITES)) {
      passThrough(Cause.UNSEEN_WRITES, reason);
      LOG.warn("Lookups pass through from now on, as " + reason);
    }
  }

  /**
   * Passes lookups of a table that is named without its schema through, until that name is known to
   * be still unique. The new path may lead to a table that another process has made since the
   * catalog was read.
   */
  public synchronized void searchPathChanged() {
    pathChanges++;
    for (ColumnGate<?> gate : epoch.gates) {
      if (!gate.qualified) {
        gate.passThrough(Cause.SEARCH_PATH, "a connection has just changed its search path");
      }
    }
    if (!checksNames) {
      retries.add(this::checkNames);
      checksNames = true;
    }
  }

  private boolean checkNames() throws SQLException {
    long checked;
    synchronized (this) {
      checked = pathChanges;
    }
    for (ColumnGate<?> gate : epoch.gates) {
      gate.checkName(!gate.qualified && database().isAmbiguous(gate.target.table()));
    }
    synchronized (this) {
      // A change meanwhile needs a check of its own.
      checksNames = checked != pathChanges;
      if (!checksNames) {
        epoch.gates.forEach(gate -> gate.passThrough(Cause.SEARCH_PATH, null));
      }
      return !checksNames;
    }
  }

  /**
   * Runs the action once a transaction whose connection is gone can no longer commit. As it cannot
   * be told from the others, this waits for all that the application's role has open on the server.
   */
  public void afterOpenTransactions(Runnable action) {
    AtomicReference<@Nullable Set<String>> open = new AtomicReference<>();
    retries.add(
        () -> {
          if (open.get() == null) {
            open.set(database().busyTransactions());
          }
          boolean done = database().haveEnded(requireNonNull(open.get()));
          if (done) {
            action.run();
          }
          return done;
        });
  }

  private DatabaseQueries database() {
    return requireNonNull(database);
  }
}
