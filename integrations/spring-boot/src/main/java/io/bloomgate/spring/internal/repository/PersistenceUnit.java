package io.bloomgate.spring.internal.repository;

import io.bloomgate.spring.internal.jdbc.DataSourceChain;
import io.bloomgate.spring.internal.jdbc.WatchedDataSource;
import io.bloomgate.spring.internal.jdbc.WriteInterceptor;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceException;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.resource.jdbc.internal.EmptyStatementInspector;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * An entity manager factory that takes its connections from a watched data source.
 *
 * @param outer that data source, as Hibernate has it
 * @param source its pool, beneath the proxy
 */
public record PersistenceUnit(EntityManagerFactory factory, DataSource outer, DataSource source) {
  public static PersistenceUnit of(Class<?> entity, ListableBeanFactory beans) throws NotGated {
    List<EntityManagerFactory> factories =
        BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, EntityManagerFactory.class)
            .values()
            .stream()
            .filter(
                factory ->
                    factory.getMetamodel().getEntities().stream()
                        .anyMatch(type -> type.getJavaType() == entity))
            .distinct()
            .toList();
    if (factories.size() != 1) {
      throw new NotGated(
          entity.getSimpleName()
              + " is an entity of "
              + factories.size()
              + " persistence units, not of one");
    }
    try {
      return of(factories.get(0));
    } catch (PersistenceException e) {
      throw new NotGated("the JPA provider is not Hibernate");
    }
  }

  private static PersistenceUnit of(EntityManagerFactory factory) throws NotGated {
    SessionFactoryImplementor hibernate = factory.unwrap(SessionFactoryImplementor.class);
    SessionFactoryOptions options = hibernate.getSessionFactoryOptions();
    if (VersionedApi.separatesTenants(options)) {
      throw new NotGated("with multi-tenancy, each tenant has tables of its own");
    }
    StatementInspector inspector = options.getStatementInspector();
    if (inspector != null && !(inspector instanceof EmptyStatementInspector)) {
      throw new NotGated(
          "the StatementInspector "
              + inspector.getClass().getName()
              + " may send a lookup to another table");
    }
    if (hibernate
        .getServiceRegistry()
        .requireService(TransactionCoordinatorBuilder.class)
        .isJta()) {
      throw new NotGated("JTA ends transactions out of the connection's sight");
    }
    ConnectionProvider provider =
        hibernate.getServiceRegistry().getService(ConnectionProvider.class);
    DataSource outer =
        provider != null && provider.isUnwrappableAs(DataSource.class)
            ? provider.unwrap(DataSource.class)
            : null;

    DataSource source = outer == null ? null : WatchedDataSource.unwrapWatched(outer);
    if (outer == null || source == null) {
      throw new NotGated(
          "Hibernate does not take its connections from a DataSource bean of this context, so they cannot be watched");
    }
    return new PersistenceUnit(factory, outer, source);
  }

  /** Refuses unless each lookup would go to the same database, on a connection that is watched. */
  public void requireOneWatchedDatabase(WriteInterceptor writes, boolean vouched)
      throws NotGated, SQLException {
    String whyUnknown = DataSourceChain.of(outer).whyUnknown();
    if (whyUnknown != null && !vouched) {
      throw new NotGated(
          "a routing DataSource may send each lookup to another database, and "
              + whyUnknown
              + " is not known to be free of that. If all its connections lead to one primary and it"
              + " leaves SQL as it is, set bloomgate.vouch-for-data-source=true");
    }
    if (!writes.seesStatementsOf(outer)) {
      throw new NotGated(
          "the statements of Hibernate's DataSource cannot be watched; its connections must unwrap"
              + " to those of the PostgreSQL JDBC driver");
    }
  }
}
