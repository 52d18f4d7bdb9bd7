package io.bloomgate.spring.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.OpenWrite;
import io.bloomgate.dao.internal.jdbc.PostgresDialect;
import io.bloomgate.dao.internal.jdbc.SqlConnection;
import io.bloomgate.spring.internal.jdbc.ColumnGate.Cause;
import io.bloomgate.spring.internal.sql.Catalog;
import io.bloomgate.spring.internal.sql.Effects;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * What the watched connections of one application share. Thread-safe.
 *
 * <p><b>Why no write is missed.</b> Before a statement is sent, its {@link Transaction} gives each
 * gate the keys that it may add, or says that they are unknown, and holds them until the server
 * reports the end. That judgement rests on an {@link Epoch}, which new gates and a changed schema
 * make obsolete. The gates concerned are therefore in doubt from before the change until a new
 * epoch is published and every transaction of an older one has ended.
 */
public final class Watch implements AutoCloseable {
  static final Log LOG = LogFactory.getLog("io.bloomgate.spring");

  final OwnViews ownViews = new OwnViews();

  private final Chores chores = new Chores();
  private final AtomicBoolean warnedOfUnwatched = new AtomicBoolean();
  private volatile Epoch epoch = new Epoch(List.of(), null);
  private volatile @Nullable Subject subject;

  /** The data sources that have shown that they lead to another kind of database. */
  final Set<DataSource> otherDatabases = ConcurrentHashMap.newKeySet();

  /**
   * The statements that {@link #seesStatementsOf} has sent, and that no connection has reported.
   */
  final Set<String> awaitedProbes = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private final List<Epoch> retired = new ArrayList<>();
  private final Map<Cause, String> reasons = new EnumMap<>(Cause.class);
  private @Nullable List<OpenWrite<?>> awaitingCatalog;
  private long pathChanges;
  private boolean checksNames;

  private record Subject(Server server, String database, boolean soleWriter) {}

  /** Names the database whose gates are about to be added. */
  public void attach(Server server, Server.Facts facts, boolean soleWriter) {
    subject = new Subject(server, facts.database(), soleWriter);
    if (facts.isolation() > Connection.TRANSACTION_READ_COMMITTED) {
      ownViews.snapshotsByDefault();
    }
  }

  /**
   * Sends a statement through a data source, and returns whether it passed a watched connection.
   */
  public boolean seesStatementsOf(DataSource source) throws SQLException {
    String probe = "SHOW server_version /* " + UUID.randomUUID() + " */";
    awaitedProbes.add(probe);
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(probe);
      if (!connection.getAutoCommit()) {
        PostgresDialect.commitEarlierTransaction(new SqlConnection(connection));
      }
      return !awaitedProbes.contains(probe);
    } finally {
      awaitedProbes.remove(probe);
    }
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

  synchronized void passThroughForGood(String reason) {
    if (!reasons.containsKey(Cause.UNSEEN_WRITES)) {
      passThrough(Cause.UNSEEN_WRITES, reason);
      LOG.warn("Lookups pass through from now on, as " + reason);
    }
  }

  /** Passes lookups through for good, unless that bean shows that it leads to another database. */
  public void unwatched(String bean, DataSource source) {
    try (Connection connection = source.getConnection()) {
      if (!connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")
          || !concerns(source, connection)) {
        return;
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The DataSource " + bean + " could not be asked where it leads", e);
    }
    passThroughForGood(
        "the DataSource bean "
            + bean
            + " was made too early to be watched; let Spring make it after the bean post-processors");
  }

  /** Passes lookups through until a connection that is not watched is closed and has settled. */
  void unwatched(Connection connection) {
    if (warnedOfUnwatched.compareAndSet(false, true)) {
      LOG.warn(
          "Lookups pass through while the application holds a "
              + connection.getClass().getName()
              + ", which cannot be watched, and each one costs a scan; take connections through the"
              + " interface DataSource");
    }
    Transaction transaction = new Transaction(this);
    transaction.announce(Effects.ANYTHING, Parameters.NONE, new ArrayList<>());
    chores.add(
        () -> {
          boolean closed = connection.isClosed();
          if (closed) {
            transaction.endUnseen();
          }
          return closed;
        });
  }

  /**
   * Passes lookups by a bare name through until that name is known to be still unique. The new path
   * may lead to a table that another process has made since the catalog was read.
   */
  synchronized void searchPathChanged() {
    pathChanges++;
    for (ColumnGate<?> gate : epoch.gates) {
      if (!gate.qualified) {
        gate.passThrough(Cause.SEARCH_PATH, "a connection has just changed its search path");
      }
    }
    if (!checksNames) {
      chores.add(this::checkNames);
      checksNames = true;
    }
  }

  private boolean checkNames() throws SQLException {
    long checked;
    synchronized (this) {
      checked = pathChanges;
    }
    for (ColumnGate<?> gate : epoch.gates) {
      gate.checkName(!gate.qualified && server().isAmbiguous(gate.target.table()));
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

  /** Returns whether this thread may see other rows than the newest committed ones. */
  public boolean threadHasOwnView() {
    return ownViews.onThisThread();
  }

  /** Call before the new gates are built. One at a time. */
  public Admission beginAdmission() throws SQLException {
    Subject current = requireNonNull(subject);
    Epoch before = epoch;
    long ended = before.ended.sum();
    // A statement of a process that has died runs on, and may commit after the scan.
    Set<String> strays = current.soleWriter ? current.server.busyTransactions() : new HashSet<>();
    return new Admission(before, ended, strays, current.server.catalog());
  }

  /** Brings in gates whose scans may have run beside transactions that did not know of them. */
  public final class Admission {
    public final Catalog catalog;
    private final Epoch before;
    private final long endedBefore;
    private final Set<String> strays;

    private Admission(Epoch before, long endedBefore, Set<String> strays, Catalog catalog) {
      this.before = before;
      this.endedBefore = endedBefore;
      this.strays = strays;
      this.catalog = catalog;
    }

    /** Lookups may use the gates once this has returned. */
    public void finish(List<ColumnGate<?>> added) {
      List<OpenWrite<?>> doubts = doubt(added);
      boolean quiet;
      List<Epoch> older;
      synchronized (Watch.this) {
        quiet =
            strays.isEmpty()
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
      chores.add(
          () -> {
            if (!haveEnded(older) || !server().haveEnded(strays)) {
              return false;
            }
            if (!quiet || before.ended.sum() != endedBefore) {
              schemaMayHaveChanged();
            }
            doubts.forEach(OpenWrite::abandon);
            return true;
          });
    }
  }

  /** Passes lookups through until the catalog has been read again and the keys are known. */
  public synchronized void schemaMayHaveChanged() {
    if (epoch.gates.isEmpty()) {
      return;
    }
    List<OpenWrite<?>> earlier = awaitingCatalog;
    awaitingCatalog = doubt(epoch.gates);
    if (earlier != null) {
      earlier.forEach(OpenWrite::abandon);
      return;
    }
    List<OpenWrite<?>> doubts = new ArrayList<>();
    chores.add(() -> renewCatalog(doubts));
  }

  private boolean renewCatalog(List<OpenWrite<?>> doubts) throws SQLException {
    synchronized (this) {
      // A change after this point needs a reading of its own.
      if (doubts.isEmpty()) {
        doubts.addAll(requireNonNull(awaitingCatalog));
        awaitingCatalog = null;
      }
    }
    Catalog catalog = server().catalog();
    List<Epoch> older;
    synchronized (this) {
      older = publish(epoch.gates, catalog);
    }
    chores.add(
        () -> {
          boolean done = haveEnded(older);
          if (done) {
            doubts.forEach(OpenWrite::close);
          }
          return done;
        });
    return true;
  }

  private static List<OpenWrite<?>> doubt(List<ColumnGate<?>> gates) {
    return gates.stream().<OpenWrite<?>>map(ColumnGate::doubt).toList();
  }

  /** Returns the older epochs that may still have transactions. */
  private synchronized List<Epoch> publish(List<ColumnGate<?>> gates, Catalog catalog) {
    for (ColumnGate<?> gate : gates) {
      gate.checkName(catalog.isAmbiguous(gate.target.table()));
      reasons.forEach(gate::passThrough);
    }
    retired.add(epoch);
    epoch = new Epoch(gates, catalog);
    retired.removeIf(old -> old.open.get() == 0);
    return List.copyOf(retired);
  }

  private static boolean haveEnded(List<Epoch> epochs) {
    return epochs.stream().allMatch(old -> old.open.get() == 0);
  }

  /** Work that needs the database. */
  public interface Task {
    void run() throws SQLException;
  }

  /** Runs the task in the background, again and again until it does not throw. */
  public void keepTrying(Task task) {
    chores.add(
        () -> {
          task.run();
          return true;
        });
  }

  /** Runs the action once a transaction whose connection is gone can no longer commit. */
  void afterServerSettles(Runnable action) {
    AtomicReference<@Nullable Set<String>> suspects = new AtomicReference<>();
    chores.add(
        () -> {
          if (suspects.get() == null) {
            suspects.set(server().busyTransactions());
          }
          boolean done = server().haveEnded(requireNonNull(suspects.get()));
          if (done) {
            action.run();
          }
          return done;
        });
  }

  Epoch enter() {
    while (true) {
      Epoch current = epoch;
      current.open.incrementAndGet();
      if (current.equals(epoch)) {
        return current;
      }
      current.open.decrementAndGet();
    }
  }

  /** Returns whether a connection may lead to the gated database. */
  boolean concerns(DataSource source, Connection connection) throws SQLException {
    Subject current = subject;
    return current == null
        || current.server.source.equals(source)
        || current.database.equals(connection.getCatalog());
  }

  /** Returns whether other processes may have changed the schema since the catalog was read. */
  boolean hasOtherWriters() {
    Subject current = subject;
    return current != null && !current.soleWriter;
  }

  private Server server() {
    return requireNonNull(subject).server;
  }

  /** Returns whether no gate waits for a catalog, or for a transaction that it cannot judge. */
  public boolean isSettled() {
    return chores.areDone();
  }

  @Override
  public void close() {
    chores.close();
  }
}
