package io.bloomgate.spring;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.Lookup.Kind;
import io.bloomgate.spring.internal.jdbc.ColumnGate;
import io.bloomgate.spring.internal.jdbc.Watch;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Takes the calls of one repository method through the gate of its column. Thread-safe. */
final class Route<K> {
  private static final Object NO_ENTITY = new Object();

  private final Lookup lookup;
  private final MappedEntity entity;
  private final Class<?> keyClass;
  private final ColumnGate<K> column;

  Route(Lookup lookup, MappedEntity entity, Class<?> keyClass, ColumnGate<K> column) {
    this.lookup = lookup;
    this.entity = entity;
    this.keyClass = keyClass;
    this.column = column;
  }

  boolean applies() {
    return column.applies();
  }

  /** Returns whether the method could write this thread's entities before or after it reads. */
  boolean mustFlush() {
    return lookup.kind() != Kind.FIND && entity.mayFlush(lookup.commits());
  }

  /** Flushes as the query would. That gives the gate the keys of new and changed entities. */
  @Nullable Object answerAfterFlush(ProxyMethodInvocation call, Watch watch) throws Throwable {
    K key = keyOf(call.getArguments()[0]);
    if (key != null && column.gate.mightContain(key)) {
      // The query flushes anyway, and a second search for changes would cost as much as its own.
      Object found = ask(key, call);
      return found == null ? call.proceed() : unmask(found);
    }
    entity.flush();
    return watch.threadHasOwnView() ? call.proceed() : answer(call);
  }

  @Nullable Object answer(ProxyMethodInvocation call) throws Throwable {
    Object argument = call.getArguments()[0];
    if (lookup.kind() == Kind.QUERY_ALL && argument instanceof Iterable<?> ids) {
      return answerAll(call, ids);
    }
    K key = keyOf(argument);
    if (key == null || (lookup.kind() == Kind.FIND && entity.isManaged(requireNonNull(argument)))) {
      return call.proceed();
    }
    Object found = ask(key, call);
    return found == null ? lookup.absent().value() : unmask(found);
  }

  /** Returns null if the gate has skipped the lookup. */
  private @Nullable Object ask(K key, ProxyMethodInvocation call) throws Exception {
    @Nullable Object[] found = {null};
    column.gate.contains(
        key,
        unused -> {
          Object result = proceed(call);
          found[0] = result == null ? NO_ENTITY : result;
          return lookup.absent().isPresent(result);
        });
    return found[0];
  }

  private static @Nullable Object unmask(Object found) {
    return NO_ENTITY.equals(found) ? null : found;
  }

  private @Nullable Object answerAll(ProxyMethodInvocation call, Iterable<?> given)
      throws Throwable {
    List<@Nullable Object> ids = new ArrayList<>();
    given.forEach(ids::add);
    Map<K, Object> idsByKey = new LinkedHashMap<>();
    for (Object id : ids) {
      K key = keyOf(id);
      if (key == null) {
        call.setArguments(ids);
        return call.proceed();
      }
      idsByKey.put(key, id);
    }
    return column.gate.<Object, Exception>findAll(
        idsByKey.keySet(),
        keys -> {
          call.setArguments(keys.stream().map(idsByKey::get).toList());
          List<Object> entities = new ArrayList<>();
          ((Iterable<?>) requireNonNull(proceed(call))).forEach(entities::add);
          return entities;
        },
        found -> requireNonNull(keyOf(entity.idOf(found))));
  }

  /** Returns null for an argument that Hibernate would convert, refuse or compare with null. */
  private @Nullable K keyOf(@Nullable Object argument) {
    return argument != null && argument.getClass() == keyClass
        ? column.type.stored().apply(argument)
        : null;
  }

  private static @Nullable Object proceed(ProxyMethodInvocation call) throws Exception {
    try {
      return call.proceed();
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new UndeclaredThrowableException(e);
    }
  }
}
