package io.bloomgate.store.internal.base;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.StoreException.Reason;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** Makes the store's exceptions, and turns RocksDB's status codes into their reasons. */
public final class StoreErrors {
  private StoreErrors() {}

  /** For a request that is turned down before anything has changed. */
  public static StoreException refused(String message) {
    return new StoreException(Reason.REFUSED, message, null);
  }

  public static StoreException corrupt(String message, @Nullable Throwable cause) {
    return new StoreException(Reason.CORRUPTION, message, cause);
  }

  /** Finds the reason for a failure. The {@code action} completes "Cannot ...". */
  public static StoreException of(String action, Throwable cause) {
    Reason reason = Reason.OTHER;
    String detail = cause.toString();
    if (cause instanceof StoreException store) {
      reason = store.reason();
      detail = store.getMessage();
    } else if (cause instanceof IOException) {
      // Java has no exception for a full disk.
      reason = detail.contains("No space left") ? Reason.NO_SPACE : Reason.IO;
    } else if (cause instanceof RocksDBException rocks && rocks.getStatus() != null) {
      reason = reasonOf(rocks.getStatus(), String.valueOf(rocks.getMessage()));
      String meaning =
          switch (reason) {
            case CORRUPTION -> "the data is corrupt: ";
            case LOCKED -> "the database is already open: ";
            default -> "";
          };
      detail = meaning + rocks.getMessage();
    }
    return new StoreException(reason, "Cannot " + action + ": " + detail, cause);
  }

  private static Reason reasonOf(Status status, String message) {
    return switch (status.getCode()) {
      case Corruption -> Reason.CORRUPTION;
      case InvalidArgument, NotSupported -> Reason.REFUSED;
      case IOError -> {
        if (status.getSubCode() == Status.SubCode.NoSpace
            || message.contains("Max allowed space")) {
          yield Reason.NO_SPACE;
        }
        // RocksDB has no code for a held lock. The last message is the one on Windows.
        boolean locked =
            message.contains("While lock file")
                || message.contains("lock hold by")
                || message.contains("Failed to create lock file");
        yield locked ? Reason.LOCKED : Reason.IO;
      }
      default -> Reason.OTHER;
    };
  }
}
