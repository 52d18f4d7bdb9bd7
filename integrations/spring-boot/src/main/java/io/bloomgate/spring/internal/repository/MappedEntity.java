package io.bloomgate.spring.internal.repository;

import jakarta.persistence.EntityManagerFactory;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** An entity class, as the calling thread's persistence context sees it. Thread-safe. */
public final class MappedEntity {
  public final EntityPersister persister;

  /** The bean, under which Spring binds an entity manager to a thread. */
  private final EntityManagerFactory factory;

  private final Set<String> tables = new HashSet<>();

  public MappedEntity(EntityManagerFactory factory, Class<?> type) {
    this.factory = factory;
    this.persister =
        factory
            .unwrap(SessionFactoryImplementor.class)
            .getMappingMetamodel()
            .getEntityDescriptor(type);
    persister.visitQuerySpaces(tables::add);
  }

  /** Returns whether the entity is in the persistence context, though perhaps not in the table. */
  boolean isManaged(Object id) {
    SessionImplementor session = session();
    return session != null
        && session
                .getPersistenceContextInternal()
                .getEntityHolder(session.generateEntityKey(id, persister))
            != null;
  }

  /** Returns whether there are entities that a query, or the commit after it, could write. */
  boolean mayFlush(boolean commits) {
    SessionImplementor session = session();
    if (session == null) {
      return false;
    }
    PersistenceContext context = session.getPersistenceContextInternal();
    return (context.getNumberOfManagedEntities() > 0 || context.getCollectionEntriesSize() > 0)
        && (commits
            || TransactionSynchronizationManager.isActualTransactionActive()
            || session.isTransactionInProgress());
  }

  /** Does what Hibernate does before a query of the entity, and fails as that does. */
  void flush() {
    SessionImplementor session = session();
    if (session != null) {
      try {
        session.autoFlushIfRequired(tables);
      } catch (RuntimeException e) {
        throw session.getExceptionConverter().convert(e);
      }
    }
  }

  Object idOf(Object entity) {
    return persister.getFactory().getPersistenceUnitUtil().getIdentifier(entity);
  }

  private @Nullable SessionImplementor session() {
    if (!(TransactionSynchronizationManager.getResource(factory)
        instanceof EntityManagerHolder holder)) {
      return null;
    }
    try {
      return holder.getEntityManager().unwrap(SessionImplementor.class);
    } catch (IllegalStateException statelessOrClosed) {
      return null;
    }
  }
}
