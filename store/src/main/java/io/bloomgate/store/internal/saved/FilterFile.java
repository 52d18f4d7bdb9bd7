package io.bloomgate.store.internal.saved;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import io.bloomgate.internal.prefix.OrderedFilters;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/**
 * Writes and reads the file of saved filters, whose layout is in docs/formats.md. The message of
 * each exception completes "Rebuilding the filters, as ...".
 */
public final class FilterFile implements Closeable {
  public static final String NAME = "BLOOMGATE-FILTERS";

  private static final CheckedFile.Format FORMAT =
      new CheckedFile.Format(0x42474653 /* "BGFS" */, 2, "Bloomgate filters");

  record Digest(long high, long low) {
    static Digest of(HashStream128 hash) {
      HashValue128 value = hash.get();
      return new Digest(value.getMostSignificantBits(), value.getLeastSignificantBits());
    }

    static Digest read(DataInput in) throws IOException {
      return new Digest(in.readLong(), in.readLong());
    }

    void write(DataOutput out) throws IOException {
      out.writeLong(high);
      out.writeLong(low);
    }
  }

  /** The state of the closed database that the filters describe. */
  record Header(Digest digest, long firstSequence, long lastSequence) {
    /**
     * Returns a header that fits no state, for filters that only their {@link Coverage} vouches
     * for. Its digest is random, and serves as their name.
     */
    static Header ofRunningStore() {
      UUID name = UUID.randomUUID();
      return new Header(
          new Digest(name.getMostSignificantBits(), name.getLeastSignificantBits()), 0, -1);
    }

    boolean isOfRunningStore() {
      return lastSequence < firstSequence;
    }
  }

  private final DataInputStream in;
  private final long size;
  private final int version;
  private final Header header;

  private FilterFile(DataInputStream in, long size) throws IOException {
    this.in = in;
    this.size = size;
    this.version = in.readInt();
    this.header = new Header(Digest.read(in), in.readLong(), in.readLong());
  }

  /** Returns the directory's file of filters, to {@link #write} and then to commit. */
  static CheckedFile replacement(Path directory) {
    return new CheckedFile(directory.resolve(NAME));
  }

  /** Takes the filters by the ids of their column families, and returns the bytes written. */
  static long write(CheckedFile file, Header header, Map<Integer, OrderedFilters> families)
      throws IOException {
    return file.write(
        FORMAT,
        out -> {
          header.digest.write(out);
          out.writeLong(header.firstSequence);
          out.writeLong(header.lastSequence);
          out.writeInt(families.size());
          for (Map.Entry<Integer, OrderedFilters> family : families.entrySet()) {
            out.writeInt(family.getKey());
            family.getValue().save(out);
          }
        });
  }

  /** Opens the file after checking its version and checksum. */
  static FilterFile open(Path path) throws IOException {
    DataInputStream in = CheckedFile.open(path, FORMAT);
    try {
      return new FilterFile(in, Files.size(path));
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  Header header() {
    return header;
  }

  /** Call once. The caller closes what is in {@code loaded} if this throws. */
  void readFamilies(
      Map<Integer, OrderedFilters.Config> configs, Map<Integer, OrderedFilters> loaded)
      throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      int id = in.readInt();
      if (loaded.containsKey(id)) {
        throw new IOException("it is corrupt: it has a column family twice");
      }
      // A family that has been dropped since is read only to get past it, for which any
      // configuration will do. RocksDB never gives its id to another.
      OrderedFilters.Config config = configs.getOrDefault(id, configs.values().iterator().next());
      OrderedFilters filters = OrderedFilters.load(config, in, size, /* hasShapes= */ version > 1);
      if (configs.containsKey(id)) {
        loaded.put(id, filters);
      } else {
        filters.close();
      }
    }
    in.readInt();
    if (in.read() >= 0) {
      throw new IOException("it is corrupt: it goes on after its end");
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
