package io.bloomgate.kafka;

import io.bloomgate.kafka.StoreInternals.UngatedException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.jspecify.annotations.Nullable;

/**
 * Makes the context that Kafka's store is given in place of the real one. Restoration and standbys
 * do not call {@code put}, but a callback that the store registers with its context. This wraps
 * that callback, so that its keys reach the gate first.
 *
 * <p>The context is a proxy, because a window store casts it to an internal interface whose methods
 * differ from version to version.
 */
final class RestoreInterceptor implements InvocationHandler {
  private final StateStoreContext real;
  private final StoreGate gate;
  private boolean intercepting;

  RestoreInterceptor(StateStoreContext real, StoreGate gate) {
    this.real = real;
    this.gate = gate;
  }

  StateStoreContext context() {
    Class<?> type =
        real instanceof InternalProcessorContext
            ? InternalProcessorContext.class
            : StateStoreContext.class;
    return (StateStoreContext)
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
  }

  /** Throws unless the backend has registered a callback of the one type that is known. */
  void requireIntercepting() throws UngatedException {
    if (!intercepting) {
      throw StoreInternals.unknown("its restore callback is of an unknown type");
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("recordMetadata")) {
      // Each write asks for this, so it is spared the reflection.
      return real.recordMetadata();
    }
    if (method.getName().equals("register")
        && arguments[1] instanceof RecordBatchingStateRestoreCallback restore) {
      RecordBatchingStateRestoreCallback intercepted =
          records -> gate.restore(records, () -> restore.restoreBatch(records));
      arguments[1] = intercepted;
      intercepting = true;
    }
    try {
      return method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
