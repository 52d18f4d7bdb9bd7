package io.bloomgate.springtx;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getResourceMap;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;

import io.bloomgate.dao.TransactionSource.Handle;
import io.bloomgate.dao.TransactionSource.Tracker;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.ResourceHolderSupport;

/**
 * Finds, for one gate, the Spring transaction that a call is a part of.
 *
 * <p>Spring reports an end only to the thread's innermost transaction, through its
 * <i>synchronization</i>. But an outer transaction of another manager goes on meanwhile, and the
 * call may belong to that. So a transaction is followed only if it is the one that shows on the
 * thread, and is on the DAO's data source or on none. One on another data source could lie within a
 * JTA transaction, which does not show, and of which the DAO is a part.
 *
 * <p>Any other transaction is <i>unfollowed</i>: its lookups pass through, and its keys are kept.
 */
final class TransactionWatch {
  private static final System.Logger LOG = System.getLogger("io.bloomgate");

  private static final String NO_SYNCHRONIZATION =
      "its manager's transactionSynchronization is off, or it is running its afterCompletion"
          + " callbacks; in those, use a new transaction (REQUIRES_NEW)";
  private static final String COMPLETING =
      "the call came from a callback after its commit, such as an AFTER_COMMIT listener; use a new"
          + " transaction (REQUIRES_NEW) there";
  private static final String SEVERAL =
      "transactions of several managers are open on the thread, and Spring reports the end of only"
          + " the innermost";

  private static final String ELSEWHERE =
      "it is on another DataSource; if that is the DAO's, give SpringTransactions the one that the"
          + " transaction manager has";

  private final DataSource dataSource;
  private final ReportedEnds ends = new ReportedEnds();
  private final Tracker gate;
  private final ConnectionAges ages;
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  /** Binds a followed transaction to the thread for as long as its connection is. */
  private record ByConnection(TransactionWatch watch, Object holder) {}

  TransactionWatch(DataSource dataSource, Tracker gate) {
    this.dataSource = dataSource;
    this.gate = gate;
    this.ages = new ConnectionAges(gate);
  }

  @Nullable Handle current() {
    ends.confirm();
    Map<Object, Object> resources = getResourceMap();
    if (resources.isEmpty() && !isSynchronizationActive()) {
      return null;
    }
    FollowedTransaction innermost = (FollowedTransaction) getResource(this);
    if (innermost != null) {
      return innermost.handle();
    }
    // Another manager's transaction may have begun within one of ours that is followed already.
    Handle outer = followedOn(getResource(dataSource));
    return outer != null ? outer : meet(new BoundResources(resources.values()));
  }

  private @Nullable Handle followedOn(@Nullable Object holder) {
    if (holder != null
        && getResource(new ByConnection(this, holder)) instanceof FollowedTransaction known) {
      return known.isCompleting() ? unfollowed(COMPLETING) : known.handle();
    }
    return null;
  }

  private @Nullable Handle meet(BoundResources bound) {
    if (!isSynchronizationActive()) {
      return bound.transactions() == 0 ? null : unfollowed(NO_SYNCHRONIZATION);
    }
    boolean actual = isActualTransactionActive();
    if (bound.transactions() > (actual ? 1 : 0)) {
      return unfollowed(SEVERAL);
    }
    ConnectionHolder holder = bound.transactionalConnection();
    if (holder != null && !holder.equals(getResource(dataSource))) {
      return unfollowed(ELSEWHERE);
    }
    // A scope with no transaction, as of SUPPORTS, is followed too. It keeps its connections until
    // it ends, and those may not commit by themselves.
    long notBefore = Tracker.LONG_AGO;
    if (holder != null) {
      notBefore = ages.notBefore(holder);
    } else if (!actual && bound.allCommitByThemselves()) {
      notBefore = gate.now();
    } else {
      warnOnce(
          "Lookups pass through in a Spring transaction whose age is not known, as it shows no JDBC"
              + " connection of its own (JTA, for one), or only one that does not auto-commit");
    }
    ResourceHolderSupport cleared = bound.clearedAtEnd();
    FollowedTransaction followed =
        new FollowedTransaction(
            gate.follow(notBefore),
            gate.now(),
            ages,
            holder,
            cleared == null ? Runnable::run : end -> ends.add(cleared, end),
            this,
            holder == null ? null : new ByConnection(this, holder));
    followed.register();
    return followed.handle();
  }

  private Handle unfollowed(String why) {
    warnOnce(
        "A gate cannot see the end of a Spring transaction, so its lookups pass through and its"
            + " keys stay in the filter: "
            + why);
    return gate.unfollowed();
  }

  private void warnOnce(String message) {
    if (warnings.add(message)) {
      LOG.log(Level.WARNING, message);
    }
  }
}
