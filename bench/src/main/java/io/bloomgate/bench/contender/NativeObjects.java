package io.bloomgate.bench.contender;

import java.util.ArrayDeque;
import java.util.Deque;
import org.rocksdb.AbstractNativeReference;

/** Native objects that are freed together, the newest first. */
final class NativeObjects implements AutoCloseable {
  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();

  synchronized <T extends AbstractNativeReference> T own(T object) {
    owned.push(object);
    return object;
  }

  @Override
  public synchronized void close() {
    owned.forEach(AbstractNativeReference::close);
  }
}
