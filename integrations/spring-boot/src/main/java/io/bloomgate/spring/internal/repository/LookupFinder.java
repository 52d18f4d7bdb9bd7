package io.bloomgate.spring.internal.repository;

import io.bloomgate.dao.internal.gate.Absence;
import io.bloomgate.spring.internal.repository.LookupMethod.Kind;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.jpa.HibernateHints;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.QueryHints;
import org.springframework.data.jpa.repository.query.PartTreeJpaQuery;
import org.springframework.data.jpa.repository.support.SimpleJpaRepository;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;
import org.springframework.data.repository.query.parser.PartTree;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;

/** Picks the methods of a repository that are lookups by a key. */
final class LookupFinder {
  private static final Map<String, Kind> BY_ID =
      Map.of("findById", Kind.FIND, "existsById", Kind.QUERY, "findAllById", Kind.QUERY_ALL);

  /** The methods of the base class that those lookups call, so that overriding one changes them. */
  private static final Set<String> CALLED_BY_LOOKUPS =
      Set.of("findById", "getQuery", "getDomainClass");

  private static final Map<Class<?>, Absence> ROWS =
      Map.of(
          Optional.class,
          Absence.OPTIONAL,
          Set.class,
          Absence.SET,
          List.class,
          Absence.LIST,
          Collection.class,
          Absence.LIST,
          Iterable.class,
          Absence.LIST);

  private final RepositoryInformation repository;
  private final Class<?> implementation;
  private final Map<String, RepositoryQuery> queries;

  /** The application's advice that a skipped lookup would not reach. */
  private final List<Advisor> advisors;

  private final AnnotationTransactionAttributeSource transactions =
      new AnnotationTransactionAttributeSource();

  LookupFinder(
      RepositoryInformation repository,
      Class<?> implementation,
      Map<String, RepositoryQuery> queries,
      List<Advisor> advisors) {
    this.advisors = advisors;
    this.repository = repository;
    this.implementation = implementation;
    this.queries = queries;
  }

  /** Also gives the reason for each other query method. */
  List<LookupMethod> find(Map<Method, String> leftAlone) {
    List<LookupMethod> lookups = new ArrayList<>();
    for (Method method : repository.getRepositoryInterface().getMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        try {
          LookupMethod lookup = read(method);
          if (lookup != null) {
            lookups.add(lookup);
          }
        } catch (NotGated e) {
          leftAlone.put(method, e.reason());
        }
      }
    }
    return lookups;
  }

  private @Nullable LookupMethod read(Method method) throws NotGated {
    RepositoryQuery query = queries.get(method.toString());
    if (query instanceof PartTreeJpaQuery && !repository.isCustomMethod(method)) {
      return readDerived(method, query.getQueryMethod());
    }
    Kind kind = method.getParameterCount() == 1 ? BY_ID.get(method.getName()) : null;
    if (kind == null && query == null) {
      return null;
    }
    if (kind == null) {
      throw new NotGated(
          query != null && query.getQueryMethod().isModifyingQuery()
              ? "it writes"
              : "it has a query of its own; only one that is derived from the name can be gated");
    }
    if (query != null || repository.isCustomMethod(method) || isOverridden(method)) {
      throw new NotGated("it has a query or an implementation of its own");
    }
    Absence absence =
        kind == Kind.QUERY
            ? absenceOfExists(method.getReturnType())
            : absenceOfRows(method.getReturnType(), repository.getDomainType());
    boolean fits =
        kind != Kind.QUERY_ALL
            || (absence == Absence.LIST
                && method.getParameterTypes()[0].isAssignableFrom(List.class));
    return lookup(method, kind, LookupQuery.byId(method), fits ? absence : null);
  }

  private boolean isOverridden(Method method) {
    for (Class<?> type = implementation;
        type != SimpleJpaRepository.class;
        type = type.getSuperclass()) {
      if (type == null
          || Arrays.stream(type.getDeclaredMethods())
              .map(Method::getName)
              .anyMatch(
                  name -> name.equals(method.getName()) || CALLED_BY_LOOKUPS.contains(name))) {
        return true;
      }
    }
    return false;
  }

  private LookupMethod readDerived(Method method, QueryMethod query) throws NotGated {
    PartTree tree = new PartTree(method.getName(), repository.getDomainType());
    if (tree.isDelete()) {
      throw new NotGated("it writes");
    }
    Class<?> type = method.getReturnType();
    if (tree.isExistsProjection() || tree.isCountProjection()) {
      Absence absence = tree.isExistsProjection() ? absenceOfExists(type) : absenceOfCount(type);
      return lookup(method, Kind.QUERY, LookupQuery.derive(method, query, tree, false), absence);
    }
    Class<?> row = repository.getReturnedDomainClass(method);
    boolean projects = row != repository.getDomainType();
    return lookup(
        method,
        Kind.QUERY,
        LookupQuery.derive(method, query, tree, projects),
        type.isPrimitive() ? null : absenceOfRows(type, row));
  }

  private LookupMethod lookup(
      Method method, Kind kind, LookupQuery query, @Nullable Absence absence) throws NotGated {
    if (absence == null) {
      throw new NotGated(
          "it returns "
              + method.getReturnType().getSimpleName()
              + "; return one row, an Optional, a List, a Set, a boolean or a count");
    }
    if (AnnotatedElementUtils.hasAnnotation(method, Lock.class)) {
      throw new NotGated("it takes a lock");
    }
    QueryHints hints = AnnotatedElementUtils.findMergedAnnotation(method, QueryHints.class);
    if (hints != null
        && Arrays.stream(hints.value())
            .anyMatch(hint -> hint.name().equals(HibernateHints.HINT_FLUSH_MODE))) {
      throw new NotGated("it has a flush mode of its own");
    }
    for (Advisor advisor : advisors) {
      if (!(advisor instanceof PointcutAdvisor selective)
          || selective.getPointcut().getMethodMatcher().matches(method, implementation)) {
        throw new NotGated(
            "the advice "
                + advisor.getAdvice().getClass().getName()
                + " runs inside the repository's proxy");
      }
    }
    TransactionAttribute own =
        transactions.getTransactionAttribute(method, repository.getRepositoryInterface());
    int propagation =
        own == null ? TransactionDefinition.PROPAGATION_REQUIRED : own.getPropagationBehavior();
    if (propagation == TransactionDefinition.PROPAGATION_MANDATORY
        || propagation == TransactionDefinition.PROPAGATION_NEVER) {
      throw new NotGated("it checks its caller's transaction");
    }
    return new LookupMethod(method, kind, query, absence, own != null && !own.isReadOnly());
  }

  /** Returns null for any other type, such as a stream, a page or a future. */
  private static @Nullable Absence absenceOfRows(Class<?> type, Class<?> row) {
    return ROWS.getOrDefault(type, type == row ? Absence.NULL : null);
  }

  private static @Nullable Absence absenceOfExists(Class<?> type) {
    return type == boolean.class || type == Boolean.class ? Absence.FALSE : null;
  }

  private static @Nullable Absence absenceOfCount(Class<?> type) {
    Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(type);
    return boxed == Long.class
        ? Absence.ZERO_LONG
        : boxed == Integer.class ? Absence.ZERO_INT : null;
  }
}
