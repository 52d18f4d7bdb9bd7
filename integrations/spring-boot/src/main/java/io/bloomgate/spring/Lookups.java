package io.bloomgate.spring;

import io.bloomgate.spring.Lookup.Kind;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.jpa.HibernateHints;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.QueryHints;
import org.springframework.data.jpa.repository.support.SimpleJpaRepository;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.PartTree;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** Picks the methods of a repository that are plain lookups by one attribute. */
final class Lookups {
  private static final Map<String, Kind> BY_ID =
      Map.of("findById", Kind.FIND, "existsById", Kind.QUERY, "findAllById", Kind.QUERY_ALL);

  /** The methods of the base class on which those lookups rest. */
  private static final Set<String> FOUNDATIONS = Set.of("findById", "getQuery", "getDomainClass");

  private final RepositoryInformation repository;
  private final Class<?> implementation;
  private final Map<String, Boolean> derived;

  /** The application's advice that a skipped lookup would not reach. */
  private final List<Advisor> advisors;

  private final AnnotationTransactionAttributeSource transactions =
      new AnnotationTransactionAttributeSource();

  Lookups(
      RepositoryInformation repository,
      Class<?> implementation,
      Map<String, Boolean> derived,
      List<Advisor> advisors) {
    this.advisors = advisors;
    this.repository = repository;
    this.implementation = implementation;
    this.derived = derived;
  }

  /** Also gives the reason for each method that looks like a lookup, but is more than one. */
  List<Lookup> find(Map<Method, String> leftAlone) {
    List<Lookup> lookups = new ArrayList<>();
    for (Method method : repository.getRepositoryInterface().getMethods()) {
      if (method.getParameterCount() == 1 && Modifier.isAbstract(method.getModifiers())) {
        try {
          Lookup lookup = read(method);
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

  private @Nullable Lookup read(Method method) throws NotGated {
    Boolean isDerived = derived.get(method.toString());
    if (Boolean.TRUE.equals(isDerived) && !repository.isCustomMethod(method)) {
      return readDerived(method);
    }
    Kind kind = BY_ID.get(method.getName());
    if (kind == null) {
      return null;
    }
    if (isDerived != null || repository.isCustomMethod(method) || isOverridden(method)) {
      throw new NotGated("it has a query or an implementation of its own");
    }
    Absent absent =
        kind == Kind.QUERY
            ? Absent.ofExists(method.getReturnType())
            : Absent.ofRows(method.getReturnType(), repository.getDomainType());
    boolean fits =
        kind != Kind.QUERY_ALL
            || (absent == Absent.LIST
                && method.getParameterTypes()[0].isAssignableFrom(List.class));
    return lookup(method, kind, null, fits ? absent : null);
  }

  private boolean isOverridden(Method method) {
    for (Class<?> type = implementation;
        type != SimpleJpaRepository.class;
        type = type.getSuperclass()) {
      if (type == null
          || Arrays.stream(type.getDeclaredMethods())
              .map(Method::getName)
              .anyMatch(name -> name.equals(method.getName()) || FOUNDATIONS.contains(name))) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Lookup readDerived(Method method) throws NotGated {
    PartTree tree = new PartTree(method.getName(), repository.getDomainType());
    List<Part> parts = tree.getParts().toList();
    if (tree.isDelete() || parts.size() != 1) {
      return null;
    }
    Part part = parts.get(0);
    if (part.getType() != Part.Type.SIMPLE_PROPERTY
        || part.shouldIgnoreCase() != Part.IgnoreCaseType.NEVER
        || part.getProperty().hasNext()) {
      return null;
    }
    Class<?> type = method.getReturnType();
    Absent absent =
        tree.isExistsProjection()
            ? Absent.ofExists(type)
            : tree.isCountProjection()
                ? Absent.ofCount(type)
                : Absent.ofRows(type, repository.getDomainType());
    return lookup(method, Kind.QUERY, part.getProperty().getSegment(), absent);
  }

  private Lookup lookup(
      Method method, Kind kind, @Nullable String attribute, @Nullable Absent absent)
      throws NotGated {
    if (absent == null) {
      throw new NotGated(
          "its result is not an entity, an Optional, a collection, a boolean or a count");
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
    return new Lookup(method, kind, attribute, absent, own != null && !own.isReadOnly());
  }
}
