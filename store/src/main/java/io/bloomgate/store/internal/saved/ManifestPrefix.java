package io.bloomgate.store.internal.saved;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * A point in a database's history: all that its MANIFEST held at some moment. RocksDB only appends
 * to a MANIFEST, one record for each flush, compaction or ingest. So a database whose MANIFEST
 * begins with these bytes has passed through that point.
 *
 * @param opening the database's identity and its newest OPTIONS file, which the next open for
 *     writing changes, even if it goes on with the same MANIFEST
 */
record ManifestPrefix(String opening, long number, long length, FilterFile.Digest digest) {
  /** Returns whether the database is at or after this point, and nobody has opened it since. */
  boolean holdsIn(Path directory) throws IOException {
    return new Reader(directory).readUpTo(length).equals(this);
  }

  /** Follows a database's MANIFEST, and reads each byte once. Not thread-safe. */
  static final class Reader {
    private final Path directory;
    private final HashStream128 hash = Hashing.xxh3_128().hashStream();
    private long number;
    private long length;

    Reader(Path directory) {
      this.directory = directory;
    }

    /** Returns a point that is no earlier than this call. */
    ManifestPrefix read() throws IOException {
      return readUpTo(Long.MAX_VALUE);
    }

    private ManifestPrefix readUpTo(long limit) throws IOException {
      Path manifest = DatabaseFiles.manifest(directory);
      if (DatabaseFiles.numberOf(manifest) != number) {
        number = DatabaseFiles.numberOf(manifest);
        length = 0;
        hash.reset();
      }
      // A stream, which an interrupt does not close.
      try (InputStream in = new FileInputStream(manifest.toFile())) {
        in.skipNBytes(length);
        byte[] buffer = new byte[1 << 13];
        for (int count = 1; count > 0; length += count) {
          count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, limit - length));
          hash.putBytes(buffer, 0, count);
        }
      }
      return new ManifestPrefix(
          DurableState.openingOf(directory), number, length, FilterFile.Digest.of(hash.copy()));
    }
  }
}
