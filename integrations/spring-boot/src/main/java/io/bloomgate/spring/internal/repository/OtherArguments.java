package io.bloomgate.spring.internal.repository;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Sort;
import org.springframework.util.ObjectUtils;

/**
 * Tells whether the query would accept the arguments of a call, apart from its keys. They cannot
 * make it find a row, but they can make it fail, and a skipped lookup must not hide that.
 * Thread-safe.
 *
 * <p>Texts, numbers and times are checked here. What is wrong with a sort, a projection or a
 * constant of an enum is known only to Spring Data, Hibernate or the server. Those make up the
 * <i>form</i> of a call, and a form counts as accepted once the query has run with it.
 */
public final class OtherArguments {
  /** Well below the 65,535 parameters at which the driver refuses a statement. */
  private static final int MAX_ELEMENTS = 10_000;

  private static final int MAX_FORMS = 256;
  private static final int MAX_DIGITS = 1_000;
  private static final int MAX_YEAR = 9_999;
  private static final int MAX_OFFSET_SECONDS = 15 * 3_600;

  /** From about the year 70 to about 3870. */
  private static final long MAX_EPOCH_SECONDS = 60_000_000_000L;

  private static final Set<Class<?>> CHECKED_TYPES =
      Set.of(
          String.class,
          Long.class,
          Integer.class,
          Short.class,
          Double.class,
          Float.class,
          BigDecimal.class,
          UUID.class,
          Instant.class,
          LocalDate.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          Date.class);

  /** An argument that is compared with an attribute of that type. */
  private record Value(int position, Class<?> type, boolean several) {}

  private final List<Value> values = new ArrayList<>();
  private final List<Integer> options;
  private final Set<List<Object>> accepted = ConcurrentHashMap.newKeySet();

  /** Refuses a query with an argument whose values cannot be checked. */
  public OtherArguments(LookupQuery query, Condition key, EntityPersister entity) throws NotGated {
    this.options = query.options();
    for (Condition condition : query.conditions()) {
      if (!condition.equals(key)) {
        for (int position : condition.parameters()) {
          values.add(new Value(position, typeOf(condition, entity), condition.takesSeveral()));
        }
      }
    }
  }

  private static Class<?> typeOf(Condition condition, EntityPersister entity) throws NotGated {
    String name = condition.attribute();
    ModelPart part = MappedAttribute.of(entity, name).part();
    BasicValuedModelPart basic = part == null ? null : part.asBasicValuedModelPart();
    if (basic == null) {
      throw new NotGated(
          "it also compares "
              + name
              + ", which is no single value; compare its id or another attribute of it");
    }
    Class<?> mapped = basic.getJavaType().getJavaTypeClass();
    Class<?> type = Date.class.isAssignableFrom(mapped) ? Date.class : mapped;
    if (!isConstant(type) && !(CHECKED_TYPES.contains(type) && MappedColumn.isSentAsItIs(basic))) {
      throw new NotGated(
          "it also compares " + name + ", whose type or converter may refuse a value");
    }
    return type;
  }

  private static boolean isConstant(Class<?> type) {
    return type.isEnum() || type == Boolean.class;
  }

  /** Returns the form of a call, or null if an argument is null or may be refused. */
  @Nullable List<Object> formOf(@Nullable Object[] arguments) {
    List<Object> form = new ArrayList<>();
    for (Value value : values) {
      Collection<?> elements = elementsOf(arguments[value.position], value.several);
      if (elements.isEmpty()) {
        return null;
      }
      for (Object element : elements) {
        if (!value.type.isInstance(element) || !isInRange(element)) {
          return null;
        }
      }
      if (isConstant(value.type)) {
        form.add(List.copyOf(elements));
      }
    }
    for (int position : options) {
      Object option = arguments[position];
      if (option instanceof Class<?> projection) {
        form.add(projection);
      } else if (option instanceof Sort sort && isPlain(sort)) {
        form.add(sort.toList());
      } else if (!(option instanceof Limit limit && (limit.isUnlimited() || limit.max() > 0))) {
        return null;
      }
    }
    return form;
  }

  /** Returns the values that an argument stands for, or none if the query must judge it. */
  static Collection<?> elementsOf(@Nullable Object argument, boolean several) {
    if (argument == null || !several) {
      return argument == null ? List.of() : List.of(argument);
    }
    Collection<?> elements =
        argument.getClass().isArray()
            ? Arrays.asList(ObjectUtils.toObjectArray(argument))
            : argument instanceof Collection<?> collection ? collection : List.of();
    return elements.size() <= MAX_ELEMENTS ? elements : List.of();
  }

  /** An order of {@code JpaSort.unsafe} can equal a plain one, and yet be read in another way. */
  private static boolean isPlain(Sort sort) {
    for (Sort.Order order : sort) {
      if (order.getClass() != Sort.Order.class) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("JavaUtilDate") // The application's choice.
  private static boolean isInRange(Object value) {
    if (value instanceof String text) {
      // A pattern may not end with its escape character.
      return text.indexOf('\0') < 0 && !text.endsWith("\\");
    } else if (value instanceof BigDecimal number) {
      return number.precision() + Math.abs((long) number.scale()) < MAX_DIGITS;
    } else if (value instanceof Date date) {
      return Math.abs(date.getTime() / 1_000) < MAX_EPOCH_SECONDS;
    } else if (value instanceof Instant instant) {
      return Math.abs(instant.getEpochSecond()) < MAX_EPOCH_SECONDS;
    } else if (value instanceof TemporalAccessor time && time.isSupported(ChronoField.YEAR)) {
      int year = time.get(ChronoField.YEAR);
      return year > 0
          && year <= MAX_YEAR
          && (!time.isSupported(ChronoField.OFFSET_SECONDS)
              || Math.abs(time.get(ChronoField.OFFSET_SECONDS)) <= MAX_OFFSET_SECONDS);
    }
    return true;
  }

  boolean isAccepted(List<Object> form) {
    return accepted.contains(form);
  }

  /** Notes that the query has run with that form. */
  void accept(List<Object> form) {
    if (accepted.size() >= MAX_FORMS) {
      accepted.clear();
    }
    accepted.add(form);
  }
}
