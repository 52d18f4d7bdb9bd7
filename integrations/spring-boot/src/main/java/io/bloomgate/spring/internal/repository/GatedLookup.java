package io.bloomgate.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import io.bloomgate.spring.internal.gate.ColumnGate;
import io.bloomgate.spring.internal.jdbc.WriteInterceptor;
import io.bloomgate.spring.internal.repository.LookupMethod.Kind;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Takes the calls of one repository method through the gate of its column. Thread-safe. */
public final class GatedLookup<K> {
  /** Stands for a null that the repository has returned, since null itself means "skipped". */
  private static final Object NO_ENTITY = new Object();

  private final LookupMethod lookup;
  private final MappedEntity entity;
  private final Class<?> keyClass;
  private final ColumnGate<K> column;

  public GatedLookup(
      LookupMethod lookup, MappedEntity entity, Class<?> keyClass, ColumnGate<K> column) {
    this.lookup = lookup;
    this.entity = entity;
    this.keyClass = keyClass;
    this.column = column;
  }

  /** Returns whether the method could write this thread's entities before or after it reads. */
  boolean mustFlush() {
    return lookup.kind() != Kind.FIND && entity.mayFlush(lookup.commits());
  }

  /** Flushes as the query would. That gives the gate the keys of new and changed entities. */
  @Nullable Object answerAfterFlush(ProxyMethodInvocation call, WriteInterceptor writes)
      throws Throwable {
    K key = keyOf(call.getArguments()[0]);
    if (lookup.kind() == Kind.QUERY_ALL ? idsByKey(call).isEmpty() : key == null) {
      return call.proceed();
    }
    if (key != null && column.gate.mightContain(key)) {
      // The query flushes anyway, and a second search for changes would cost as much as its own.
      Object found = ask(key, call);
      return found == null ? call.proceed() : unmask(found);
    }
    entity.flush();
    return writes.isThreadIsolated() ? call.proceed() : answer(call);
  }

  @Nullable Object answer(ProxyMethodInvocation call) throws Throwable {
    if (lookup.kind() == Kind.QUERY_ALL) {
      return answerAll(call);
    }
    Object argument = call.getArguments()[0];
    K key = keyOf(argument);
    if (key == null || (lookup.kind() == Kind.FIND && entity.isManaged(requireNonNull(argument)))) {
      return call.proceed();
    }
    Object found = ask(key, call);
    return found == null ? lookup.absence().make() : unmask(found);
  }

  /** Returns null if the gate has skipped the lookup. */
  private @Nullable Object ask(K key, ProxyMethodInvocation call) throws Exception {
    @Nullable Object[] found = {null};
    column.gate.contains(
        key,
        unused -> {
          Object result = proceed(call);
          found[0] = result == null ? NO_ENTITY : result;
          return result != null && !lookup.absence().isSaidBy(result);
        });
    return found[0];
  }

  private static @Nullable Object unmask(Object found) {
    return NO_ENTITY.equals(found) ? null : found;
  }

  /**
   * Returns the ids of a {@code findAllById}, or none unless all of them are keys. The call is
   * given a copy of its argument, which may be readable only once.
   */
  private Map<K, Object> idsByKey(ProxyMethodInvocation call) {
    if (!(call.getArguments()[0] instanceof Iterable<?> given)) {
      return Map.of();
    }
    List<@Nullable Object> ids = new ArrayList<>();
    given.forEach(ids::add);
    call.setArguments(ids);
    Map<K, Object> idsByKey = new LinkedHashMap<>();
    for (Object id : ids) {
      K key = keyOf(id);
      if (key == null) {
        return Map.of();
      }
      idsByKey.put(key, id);
    }
    return idsByKey;
  }

  private @Nullable Object answerAll(ProxyMethodInvocation call) throws Throwable {
    Map<K, Object> idsByKey = idsByKey(call);
    if (idsByKey.isEmpty()) {
      return call.proceed();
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

  /** Returns null for an argument that would be converted, refused or compared with null. */
  private @Nullable K keyOf(@Nullable Object argument) {
    boolean refused = argument instanceof String text && text.indexOf('\0') >= 0;
    return argument != null && argument.getClass() == keyClass && !refused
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
