package io.bloomgate.store.internal.open;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/** Loads RocksDB's native library, and makes sure that it is a version which the store knows. */
public final class RocksLibrary {
  private static final int MAJOR = 11;
  private static final int MINOR = 8;

  /** After some failures, RocksDB's next attempt would wait for the first to finish. */
  private static @Nullable UnsatisfiedLinkError unloadable;

  private static boolean unpacked;

  private RocksLibrary() {}

  @SuppressWarnings("StaticAssignmentOfThrowable") // It is the cause of every later failure.
  public static synchronized void load() {
    if (unloadable != null) {
      throw cannotLoad(unloadable);
    }
    try {
      unpackAndLoad();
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

  /**
   * RocksDB deletes its unpacked library only when the JVM exits normally, so each killed process
   * would leave a copy. Here it is unpacked to a directory that is deleted once the library is
   * loaded. Under {@code ROCKSDB_SHAREDLIB_DIR} each copy replaces the last, so that is left alone.
   */
  private static void unpackAndLoad() {
    String chosen = System.getenv("ROCKSDB_SHAREDLIB_DIR");
    if (unpacked || (chosen != null && !chosen.isEmpty())) {
      return;
    }
    try {
      Path scratch = Files.createTempDirectory("bloomgate-");
      scratch.toFile().deleteOnExit();
      try {
        NativeLibraryLoader.getInstance().loadLibrary(scratch.toString());
        unpacked = true;
      } finally {
        DatabaseFiles.delete(scratch);
      }
    } catch (IOException e) {
      // Windows cannot delete a loaded library. If it is not loaded, RocksDB tries next, and says
      // what is wrong.
      StoreLog.LOG.log(Level.DEBUG, "Cannot unpack or delete RocksDB's native library", e);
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
