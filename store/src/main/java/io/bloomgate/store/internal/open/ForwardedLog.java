package io.bloomgate.store.internal.open;

import io.bloomgate.store.internal.base.StoreLog;
import java.lang.System.Logger.Level;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Logger;

/**
 * Takes the place of RocksDB's info log in a store whose entries expire, and passes its warnings
 * and errors on to the store's log.
 *
 * <p>RocksDB logs 12 KB of options for each column family that it creates, and so for each
 * generation. A file that does not roll would grow for ever. One that rolls keeps all those options
 * in memory, and starts each new file with them. Once they fill a file, every line rolls it, and
 * writes all but stop.
 */
final class ForwardedLog extends Logger {
  ForwardedLog() {
    super(InfoLogLevel.WARN_LEVEL);
  }

  /** What matters to a user also reaches a caller, as an exception. */
  @Override
  protected void log(InfoLogLevel level, String message) {
    StoreLog.LOG.log(Level.DEBUG, () -> "RocksDB: " + message);
  }
}
