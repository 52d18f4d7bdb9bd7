package io.bloomgate.spring.internal.repository;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.persister.entity.EntityPersister;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.repository.query.Parameter;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.PartTree;

/**
 * What a lookup asks the database for.
 *
 * @param order the attributes of its {@code OrderBy}
 * @param options the positions of its {@code Sort}, {@code Limit} and {@code Class} arguments
 * @param mayFetch whether a projection, an entity graph or a {@code Sort} may name any attribute
 */
public record LookupQuery(
    List<Condition> conditions, List<String> order, List<Integer> options, boolean mayFetch) {
  static LookupQuery byId(Method method) {
    return new LookupQuery(List.of(Condition.ID), List.of(), List.of(), hasGraph(method));
  }

  private static boolean hasGraph(Method method) {
    return AnnotatedElementUtils.hasAnnotation(method, EntityGraph.class);
  }

  /** Reads a query that Spring Data derives from the method's name. */
  static LookupQuery derive(Method method, QueryMethod query, PartTree tree, boolean projects)
      throws NotGated {
    if (tree.stream().count() > 1) {
      throw new NotGated("it has an Or; give each side a method of its own");
    }
    List<Integer> values = new ArrayList<>();
    List<Integer> options = new ArrayList<>();
    boolean mayFetch = projects || hasGraph(method);
    for (Parameter parameter : query.getParameters()) {
      (parameter.isBindable() ? values : options).add(parameter.getIndex());
      mayFetch |= Sort.class.isAssignableFrom(parameter.getType());
    }
    List<Condition> conditions = conditionsOf(tree, values.iterator());
    if (conditions.stream().noneMatch(Condition::namesKeys)) {
      throw new NotGated(
          "it has no equality and no In, and a filter cannot answer a range, a pattern, a negation"
              + " or a test for null or true");
    }
    for (int option : options) {
      Class<?> type = method.getParameterTypes()[option];
      if (!Sort.class.isAssignableFrom(type) && type != Limit.class && type != Class.class) {
        throw new NotGated("it takes a " + type.getSimpleName() + "; take a Sort and a Limit");
      }
    }
    List<String> order = tree.getSort().stream().map(Sort.Order::getProperty).toList();
    return new LookupQuery(conditions, order, options, mayFetch);
  }

  /** Spring Data has checked that there are enough values. */
  private static List<Condition> conditionsOf(PartTree tree, Iterator<Integer> values) {
    List<Condition> conditions = new ArrayList<>();
    for (Part part : tree.getParts()) {
      List<Integer> own = Stream.generate(values::next).limit(part.getNumberOfArguments()).toList();
      conditions.add(
          new Condition(
              VersionedApi.attributeOf(part), part.getType(), part.shouldIgnoreCase(), own));
    }
    return conditions;
  }

  /** Returns whether there is no more to it than one condition, so that any key makes it run. */
  boolean isPlain() {
    return conditions.size() == 1 && order.isEmpty() && options.isEmpty() && !mayFetch;
  }

  /** Returns whether the SQL may read a table that is not the entity's own. */
  boolean mayJoin(EntityPersister entity) {
    return (mayFetch && MappedAttribute.hasAssociation(entity))
        || Stream.concat(conditions.stream().map(Condition::attribute), order.stream())
            .anyMatch(path -> MappedAttribute.of(entity, path).joins());
  }
}
