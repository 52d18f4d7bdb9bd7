package io.bloomgate.spring.internal.repository;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dao.Gate;
import io.bloomgate.spring.internal.jdbc.WriteInterceptor;
import io.bloomgate.spring.internal.repository.LookupMethod.Kind;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Takes the calls of one repository method through the gate of its column. Thread-safe.
 *
 * <p>A derived query is skipped or sent as it is. Leaving the absent keys out of an {@code In}
 * would ask for them at another moment than for the rest, and so could miss a row whose key changes
 * from one to the other in between.
 */
public final class GatedLookup<K> {
  /** Stands for a null that the repository has returned, since null itself means "skipped". */
  private static final Object NO_ENTITY = new Object();

  private final LookupMethod lookup;
  private final MappedEntity entity;
  private final KeyArgument<K> keyArgument;
  private final Gate<K> gate;

  /** Null where there is nothing to the query but its keys. */
  private final @Nullable OtherArguments others;

  private final boolean hasOtherConditions;
  private final boolean mayJoin;

  /**
   * Ends a lookup whose result does not show whether its key exists. The gate does not count a
   * lookup that throws. A guess would mislead it: it rebuilds its filter after many false
   * positives, and stops filtering if a key is found that it has called absent.
   */
  private static final class Inconclusive extends Exception {
    private static final long serialVersionUID = 1;

    Inconclusive() {
      super(null, null, false, false);
    }
  }

  public GatedLookup(
      LookupMethod lookup, MappedEntity entity, KeyArgument<K> keyArgument, OtherArguments others) {
    LookupQuery query = lookup.query();
    this.lookup = lookup;
    this.entity = entity;
    this.keyArgument = keyArgument;
    this.gate = keyArgument.column.gate;
    this.hasOtherConditions = query.conditions().size() > 1;
    this.others = query.isPlain() ? null : others;
    this.mayJoin = query.mayJoin(entity.persister);
  }

  /** Returns whether the method could write this thread's entities before or after it reads. */
  boolean mustFlush() {
    return lookup.kind() != Kind.FIND && entity.mayFlush(lookup.commits());
  }

  /** Flushes as the query would. That gives the gate the keys of new and changed entities. */
  @Nullable Object answerAfterFlush(ProxyMethodInvocation call, WriteInterceptor writes)
      throws Throwable {
    // Hibernate flushes if any table of the query has changes, and only it knows the joined ones.
    if (mayJoin && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      return call.proceed();
    }
    if (lookup.kind() == Kind.QUERY_ALL) {
      return idsByKey(call).isEmpty() ? call.proceed() : flushAndAnswer(call, writes);
    }
    List<K> keys = keyArgument.keysOf(call.getArguments());
    if (keys.isEmpty() || !acceptsOthers(call)) {
      return proceedAndLearn(call);
    }
    // The query flushes anyway, and a second search for changes would cost as much as its own.
    K key = firstThatMayExist(keys);
    return key != null ? query(key, keys, call) : flushAndAnswer(call, writes);
  }

  private @Nullable Object flushAndAnswer(ProxyMethodInvocation call, WriteInterceptor writes)
      throws Throwable {
    entity.flush();
    return writes.isThreadIsolated() ? call.proceed() : answer(call);
  }

  @Nullable Object answer(ProxyMethodInvocation call) throws Throwable {
    if (lookup.kind() == Kind.QUERY_ALL) {
      return answerAll(call);
    }
    if (!acceptsOthers(call)) {
      return proceedAndLearn(call);
    }
    if (keyArgument.several) {
      return answerIn(call);
    }
    Object argument = call.getArguments()[keyArgument.position];
    K key = keyArgument.keyOf(argument);
    if (key == null || (lookup.kind() == Kind.FIND && entity.isManaged(requireNonNull(argument)))) {
      return call.proceed();
    }
    Object found = ask(key, false, call);
    return found == null ? lookup.absence().make() : unmask(found);
  }

  private @Nullable Object answerIn(ProxyMethodInvocation call) throws Throwable {
    List<K> keys = keyArgument.keysOf(call.getArguments());
    if (keys.isEmpty()) {
      return call.proceed();
    }
    K key = firstThatMayExist(keys);
    if (key != null) {
      return query(key, keys, call);
    }
    @Nullable Object[] found = {null};
    try {
      // One question to the feed serves all keys.
      gate.getAll(
          keys,
          unsure -> {
            K first = unsure.get(0);
            return load(first, keys.size() > 1, call, found) ? Map.of(first, true) : Map.of();
          });
    } catch (Inconclusive e) {
      return unmask(requireNonNull(found[0]));
    }
    return found[0] == null ? lookup.absence().make() : unmask(found[0]);
  }

  private boolean acceptsOthers(ProxyMethodInvocation call) {
    if (others == null) {
      return true;
    }
    List<Object> form = others.formOf(call.getArguments());
    return form != null && others.isAccepted(form);
  }

  /** An empty result shows both that the call's form is accepted, and how it says "absent". */
  private @Nullable Object proceedAndLearn(ProxyMethodInvocation call) throws Throwable {
    @Nullable Object[] arguments = call.getArguments();
    List<Object> form =
        others == null || keyArgument.keysOf(arguments).isEmpty() ? null : others.formOf(arguments);
    Object result = call.proceed();
    if (others != null && form != null && lookup.absence().isSaidBy(result)) {
      others.accept(form);
    }
    return result;
  }

  private @Nullable K firstThatMayExist(List<K> keys) {
    for (K key : keys) {
      if (gate.mightContain(key)) {
        return key;
      }
    }
    return null;
  }

  /** Runs the query whatever the gate says, and counts it as a lookup of one of its keys. */
  private @Nullable Object query(K key, List<K> keys, ProxyMethodInvocation call) throws Throwable {
    Object found = ask(key, keys.size() > 1, call);
    return found == null ? call.proceed() : unmask(found);
  }

  /**
   * Returns null if the gate has skipped the lookup.
   *
   * @param partial whether the query has further keys
   */
  private @Nullable Object ask(K key, boolean partial, ProxyMethodInvocation call)
      throws Exception {
    @Nullable Object[] found = {null};
    try {
      gate.contains(key, unused -> load(key, partial, call, found));
    } catch (Inconclusive e) {
      return requireNonNull(found[0]);
    }
    return found[0];
  }

  /** Runs the query, leaves its result in {@code found}, and returns whether the key exists. */
  private boolean load(K key, boolean partial, ProxyMethodInvocation call, @Nullable Object[] found)
      throws Exception {
    Object result = proceed(call);
    found[0] = result == null ? NO_ENTITY : result;
    boolean hasRows = result != null && !lookup.absence().isSaidBy(result);
    // A gate that passes through is told of lookups in vain, as those pay for its next scan.
    if (hasRows
        ? partial
        : hasOtherConditions && gate.mightContain(key) && gate.whyPassingThrough().isEmpty()) {
      throw new Inconclusive();
    }
    return hasRows;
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
      K key = keyArgument.keyOf(id);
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
    return gate.<Object, Exception>findAll(
        idsByKey.keySet(),
        keys -> {
          call.setArguments(keys.stream().map(idsByKey::get).toList());
          List<Object> entities = new ArrayList<>();
          ((Iterable<?>) requireNonNull(proceed(call))).forEach(entities::add);
          return entities;
        },
        found -> requireNonNull(keyArgument.keyOf(entity.idOf(found))));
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
