package io.bloomgate.bench.contender;

import java.io.IOException;
import java.io.Serializable;
import org.rocksdb.RocksDBException;

/** Opens one contender, in any JVM. */
public interface Opener extends Serializable {
  /** Returns once the filters are built. */
  Finder open(Settings settings) throws RocksDBException;

  void fillPageCache() throws IOException;
}
