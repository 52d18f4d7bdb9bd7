package io.bloomgate.springtx;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.TransactionSource;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/**
 * Tells a gate of Spring's transactions, so that they need no marks. Immutable.
 *
 * <pre>{@code
 * Gate.builder(Codec.int64())
 *     .keys(JdbcKeys.int64(dataSource, "users", "id"))
 *     .soleWriter()
 *     .autoCommit()
 *     .transactions(SpringTransactions.on(dataSource))
 *     .build();
 * }</pre>
 */
public final class SpringTransactions implements TransactionSource {
  private final DataSource dataSource;

  private SpringTransactions(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  /** Follows the transactions of a DAO that gets its connections from this data source. */
  public static SpringTransactions on(DataSource dataSource) {
    requireNonNull(dataSource, "The data source cannot be null");
    // Transaction managers bind the connections of such a proxy to its target.
    return new SpringTransactions(
        dataSource instanceof TransactionAwareDataSourceProxy proxy
            ? requireNonNull(proxy.getTargetDataSource(), "The data source has no target yet")
            : dataSource);
  }

  @Override
  public Supplier<@Nullable Handle> watch(Tracker gate) {
    return new TransactionWatch(dataSource, gate)::current;
  }
}
