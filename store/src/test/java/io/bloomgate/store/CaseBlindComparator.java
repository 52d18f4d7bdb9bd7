package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.rocksdb.AbstractComparator;
import org.rocksdb.ComparatorOptions;

/** An order under which different bytes are the same key. */
final class CaseBlindComparator extends AbstractComparator {
  CaseBlindComparator(ComparatorOptions options) {
    super(options);
  }

  @Override
  public String name() {
    return "test.CaseBlind";
  }

  @Override
  public int compare(ByteBuffer a, ByteBuffer b) {
    return UTF_8.decode(a).toString().compareToIgnoreCase(UTF_8.decode(b).toString());
  }
}
