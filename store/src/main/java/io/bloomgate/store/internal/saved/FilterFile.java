package io.bloomgate.store.internal.saved;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.bloomgate.internal.Segments;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * Writes and reads the file of saved filters, whose layout is in docs/formats.md. The message of
 * each exception completes "Rebuilding the filters, as ...".
 */
public final class FilterFile implements Closeable {
  public static final String NAME = "BLOOMGATE-FILTERS";

  private static final int MAGIC = 0x42474653; // "BGFS"
  private static final int VERSION = 1;
  private static final int BUFFER = 1 << 16;

  record Digest(long high, long low) {}

  /** The state of the database that the filters describe. */
  record Header(Digest digest, long firstSequence, long lastSequence) {}

  private final FileInputStream file;
  private final DataInputStream in;
  private final long size;

  private FilterFile(FileInputStream file, long size) {
    this.file = file;
    this.in = new DataInputStream(new BufferedInputStream(file, BUFFER));
    this.size = size;
  }

  /** Replaces the file atomically. Uses streams, which an interrupt does not close. */
  static void write(Path directory, Header header, Map<Integer, Segments> families)
      throws IOException {
    Path partial = directory.resolve(NAME + ".partial");
    try {
      try (FileOutputStream file = new FileOutputStream(partial.toFile())) {
        CRC32C checksum = new CRC32C();
        DataOutputStream out =
            new DataOutputStream(
                new BufferedOutputStream(new CheckedOutputStream(file, checksum), BUFFER));
        out.writeInt(MAGIC);
        out.writeInt(VERSION);
        out.writeLong(header.digest.high);
        out.writeLong(header.digest.low);
        out.writeLong(header.firstSequence);
        out.writeLong(header.lastSequence);
        out.writeInt(families.size());
        for (Map.Entry<Integer, Segments> family : families.entrySet()) {
          out.writeInt(family.getKey());
          family.getValue().save(out);
        }
        out.flush();
        out.writeInt((int) checksum.getValue());
        out.flush();
        file.getFD().sync();
      }
      Files.move(partial, directory.resolve(NAME), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /**
   * Opens the file after checking its version and checksum, so that a damaged length in it is never
   * used to allocate memory.
   */
  static FilterFile open(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new IOException("it is not a regular file");
    }
    long size = Files.size(path);
    try (FilterFile whole = new FilterFile(new FileInputStream(path.toFile()), size)) {
      whole.verify();
    } catch (EOFException e) {
      throw new IOException("it is truncated", e);
    }
    return new FilterFile(new FileInputStream(path.toFile()), size);
  }

  private void verify() throws IOException {
    in.mark(8);
    readPreamble();
    in.reset();
    CRC32C checksum = new CRC32C();
    byte[] buffer = new byte[BUFFER];
    for (long left = size - 4; left > 0; left -= BUFFER) {
      int count = (int) Math.min(left, BUFFER);
      in.readFully(buffer, 0, count);
      checksum.update(buffer, 0, count);
    }
    if (in.readInt() != (int) checksum.getValue()) {
      throw new IOException("it is truncated or corrupt: its checksum does not match");
    }
  }

  private void readPreamble() throws IOException {
    if (in.readInt() != MAGIC) {
      throw new IOException("it is not a file of Bloomgate filters");
    }
    int version = in.readInt();
    if (version != VERSION) {
      throw new IOException(
          "it has format version " + version + ", and this release reads " + VERSION);
    }
  }

  Header readHeader() throws IOException {
    readPreamble();
    return new Header(new Digest(in.readLong(), in.readLong()), in.readLong(), in.readLong());
  }

  /** Reads on after the header. The caller closes what is in {@code loaded} if this throws. */
  void readFamilies(
      Map<Integer, GateConfig> configs,
      UpkeepEnvironment environment,
      Map<Integer, Segments> loaded)
      throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      int id = in.readInt();
      GateConfig config = configs.get(id);
      if (config == null || loaded.containsKey(id)) {
        throw new IOException("it has an unknown column family");
      }
      loaded.put(id, Segments.load(config, environment, in, size));
    }
    in.readInt();
    if (in.read() >= 0) {
      throw new IOException("it is corrupt: it goes on after its end");
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
