package io.bloomgate.kafka;

import java.util.NoSuchElementException;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowStoreIterator;

/** What a skipped fetch returns. Kafka's own empty iterators are not public. */
class EmptyIterator<K> implements KeyValueIterator<K, byte[]> {
  static final WindowStoreIterator<byte[]> OF_TIMES = new OfTimes();
  static final KeyValueIterator<Windowed<Bytes>, byte[]> OF_WINDOWS = new EmptyIterator<>();

  private static final class OfTimes extends EmptyIterator<Long>
      implements WindowStoreIterator<byte[]> {}

  @Override
  public boolean hasNext() {
    return false;
  }

  @Override
  public KeyValue<K, byte[]> next() {
    throw new NoSuchElementException();
  }

  @Override
  public K peekNextKey() {
    throw new NoSuchElementException();
  }

  @Override
  public void close() {}
}
