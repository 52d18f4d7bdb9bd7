package io.bloomgate.dao.internal.proxy;

import io.bloomgate.dao.internal.gate.WritePath;
import io.bloomgate.dao.internal.gate.WritePath.Delivery;
import io.bloomgate.dao.internal.jdbc.SqlErrors;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** A method of the DAO itself that writes, and what is known of how it runs its statements. */
public final class WriteMethod {
  /** What MyBatis returns in place of a count for a statement that it has added to a batch. */
  private static final long ADDED_TO_BATCH = Integer.MIN_VALUE + 1002;

  private final Method method;
  private final MethodHandler dao;
  private final @Nullable MyBatisMapper mapper;
  private final WritePath<?> writes;

  /** Null until it is needed. */
  private volatile @Nullable Boolean fetchesKeys;

  WriteMethod(
      Method method, MethodHandler dao, @Nullable MyBatisMapper mapper, WritePath<?> writes) {
    this.method = method;
    this.dao = dao;
    this.mapper = mapper;
    this.writes = writes;
  }

  /** Returns one call of it, for the gate to run. */
  @SuppressWarnings("NullAway") // It does not infer a nullable type argument.
  public WritePath.BackendCall<@Nullable Object, Throwable> call(Object proxy, Object[] arguments) {
    return new WritePath.BackendCall<>() {
      @Override
      public @Nullable Object call() throws Throwable {
        return dao.call(proxy, arguments);
      }

      @Override
      public Delivery delivery(@Nullable Object result) {
        return deliveryOf(result);
      }
    };
  }

  private Delivery deliveryOf(@Nullable Object result) {
    boolean counted = result instanceof Integer || result instanceof Long;
    boolean batched = result instanceof Number count && count.longValue() == ADDED_TO_BATCH;
    if (mapper == null) {
      return batched ? Delivery.QUEUED : Delivery.UNKNOWN;
    }
    boolean queued =
        switch (mapper.timing()) {
          case AT_ONCE -> false;
          case BATCH -> true;
          case BATCH_IN_TRANSACTION -> writes.mayBeInTransaction();
          case UNKNOWN -> batched || !counted || method.isDefault();
        };
    return queued ? Delivery.QUEUED : method.isDefault() ? Delivery.UNKNOWN : Delivery.RUN;
  }

  /** Returns whether the rows of a call that returned this may yet be given other keys. */
  boolean mayGetKeysLater(@Nullable Object result) {
    return deliveryOf(result) == Delivery.QUEUED && mayFetchKeys();
  }

  /** Returns false if it is known to store none of the database's keys in its rows. */
  boolean mayFetchKeys() {
    Boolean fetches = fetchesKeys;
    if (fetches == null) {
      fetches = mapper == null || mapper.mayFetchKeys(method);
      fetchesKeys = fetches;
    }
    return fetches;
  }

  /** Returns whether the call was one {@code INSERT}, and the database has refused a row. */
  boolean isRefusedInsert(Object[] arguments, Throwable failure) {
    return mapper != null
        && SqlErrors.isViolatedConstraint(failure)
        && mapper.isOneInsert(method, arguments);
  }
}
