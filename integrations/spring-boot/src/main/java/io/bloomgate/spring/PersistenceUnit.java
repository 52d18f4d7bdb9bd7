package io.bloomgate.spring;

import io.bloomgate.spring.internal.jdbc.WatchedSource;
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
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/**
 * An entity manager factory whose every lookup goes to one database.
 *
 * @param source its pool, beneath the watch
 */
record PersistenceUnit(EntityManagerFactory factory, DataSource source) {
  static PersistenceUnit of(Class<?> entity, ListableBeanFactory beans) throws NotGated {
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
      return new PersistenceUnit(
          factories.get(0), sourceOf(factories.get(0).unwrap(SessionFactoryImplementor.class)));
    } catch (PersistenceException e) {
      throw new NotGated("the JPA provider is not Hibernate");
    }
  }

  private static DataSource sourceOf(SessionFactoryImplementor hibernate) throws NotGated {
    SessionFactoryOptions options = hibernate.getSessionFactoryOptions();
    if (options.isMultiTenancyEnabled()
        || options.getTenantSchemaMapper() != null
        || options.getTenantCredentialsMapper() != null) {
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
    if (outer != null && routes(outer)) {
      throw new NotGated("a routing DataSource may send each lookup to another database");
    }
    DataSource source = outer == null ? null : WatchedSource.unwatched(outer);
    if (source == null) {
      throw new NotGated(
          "Hibernate does not take its connections from a DataSource bean of this context, so they cannot be watched");
    }
    return source;
  }

  private static boolean routes(DataSource source) {
    try {
      return source.isWrapperFor(AbstractRoutingDataSource.class);
    } catch (SQLException cannotTell) {
      return true;
    }
  }
}
