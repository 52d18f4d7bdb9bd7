package io.bloomgate.store;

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
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** The file of saved filters; docs/formats.md has the layout. Messages complete "as ...". */
final class FilterFile implements Closeable {
  static final String NAME = "BLOOMGATE-FILTERS";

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
  static void write(Path directory, Header header, List<Family> families) throws IOException {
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
        for (Family family : families) {
          out.writeInt(family.column.id);
          family.segments.save(out);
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

  /** Opens the file if it is whole and of this version, so no damaged length is acted on. */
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
      List<Column> columns,
      Function<Column, GateConfig> configs,
      UpkeepEnvironment environment,
      Map<Column, Segments> loaded)
      throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      int id = in.readInt();
      Column column =
          columns.stream()
              .filter(candidate -> candidate.id == id && !loaded.containsKey(candidate))
              .findAny()
              .orElseThrow(() -> new IOException("it has an unknown column family"));
      loaded.put(column, Segments.load(configs.apply(column), environment, in, size));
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
