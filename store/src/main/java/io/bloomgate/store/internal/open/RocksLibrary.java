package io.bloomgate.store.internal.open;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreErrors;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;

/** Loads RocksDB's native library, and makes sure that it is a version which the store knows. */
public final class RocksLibrary {
  private static final int MAJOR = 11;
  private static final int MINOR = 8;

  /** After some failures, RocksDB's next attempt would wait for the first to finish. */
  private static @Nullable UnsatisfiedLinkError unloadable;

  private RocksLibrary() {}

  @SuppressWarnings("StaticAssignmentOfThrowable") // It is the cause of every later failure.
  public static synchronized void load() {
    if (unloadable != null) {
      throw cannotLoad(unloadable);
    }
    try {
      RocksDB.loadLibrary();
    } catch (UnsatisfiedLinkError e) {
      unloadable = e;
      throw cannotLoad(e);
    } catch (RuntimeException e) {
      throw cannotLoad(e);
    }
    try {
      RocksDB.Version version = RocksDB.rocksdbVersion();
      if (100 * version.getMajor() + version.getMinor() < 100 * MAJOR + MINOR) {
        throw tooOld(version);
      }
    } catch (NoSuchMethodError e) {
      throw tooOld("5 or 6");
    }
  }

  private static StoreException tooOld(Object version) {
    return StoreErrors.refused(
        String.format(
            "The store needs rocksdbjni %d.%d or later, but the class path has version %s first;"
                + " exclude that from the dependency that brings it",
            MAJOR, MINOR, version));
  }

  private static StoreException cannotLoad(Throwable cause) {
    return new StoreException(
        StoreException.Reason.IO,
        "Cannot load RocksDB's native library. It is unpacked to ROCKSDB_SHAREDLIB_DIR if that is"
            + " set, and else to the temporary directory, java.io.tmpdir, which is "
            + System.getProperty("java.io.tmpdir")
            + ". The directory must exist, have room, and allow writing and executing: "
            + (cause.getCause() == null ? cause : cause.getCause()),
        cause);
  }
}
