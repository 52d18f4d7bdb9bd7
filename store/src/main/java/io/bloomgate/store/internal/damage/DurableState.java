package io.bloomgate.store.internal.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.base.StoreLog;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * How much of a database's logs was known to be on disk at some moment. Each length is a lower
 * bound, so an old state is still a true one. docs/formats.md has the layout of its file.
 *
 * @param opening the database's identity and its newest OPTIONS file. Whoever opens a database for
 *     writing adds such a file, and may have restored a backup, so the state holds only until then.
 * @param wals the durable bytes of each WAL by its number; none after a clean close
 */
public record DurableState(
    String opening, long manifest, long manifestBytes, NavigableMap<Long, Long> wals) {
  public static final String FILE = "BLOOMGATE-DURABLE";

  private static final int MAGIC = 0x42474457; // "BGDW"
  private static final int VERSION = 1;
  private static final int MAX_FILE_BYTES = 1 << 20;

  /** Returns the present value of {@link #opening()}. */
  public static String openingOf(Path directory) throws IOException {
    Path identity = directory.resolve("IDENTITY");
    List<Path> options = DatabaseFiles.list(directory, DatabaseFiles.OPTIONS);
    return (Files.exists(identity) ? Files.readString(identity, ISO_8859_1) : "")
        + (options.isEmpty() ? "" : " " + options.get(options.size() - 1).getFileName());
  }

  /** Returns null unless the directory has a whole file that is about the database as it is. */
  public static @Nullable DurableState read(Path directory) {
    Path file = directory.resolve(FILE);
    try {
      if (!Files.isRegularFile(file) || Files.size(file) > MAX_FILE_BYTES) {
        return null;
      }
      CRC32C checksum = new CRC32C();
      DataInputStream in =
          new DataInputStream(
              new CheckedInputStream(new ByteArrayInputStream(Files.readAllBytes(file)), checksum));
      if (in.readInt() != MAGIC || in.readInt() != VERSION) {
        return null;
      }
      DurableState state =
          new DurableState(in.readUTF(), in.readLong(), in.readLong(), new TreeMap<>());
      for (int left = in.readInt(); left > 0; left--) {
        state.wals.put(in.readLong(), in.readLong());
      }
      boolean whole = (int) checksum.getValue() == in.readInt();
      return whole && state.opening.equals(openingOf(directory)) ? state : null;
    } catch (IOException e) {
      StoreLog.LOG.log(Level.DEBUG, "Cannot read " + file, e);
      return null;
    }
  }

  /** Records the MANIFEST of a directory that no process has open, such as a new checkpoint. */
  public static void recordAtRest(Path directory) throws IOException {
    Path manifest = DatabaseFiles.manifest(directory);
    DurableState state =
        new DurableState(
            openingOf(directory),
            DatabaseFiles.numberOf(manifest),
            Files.size(manifest),
            new TreeMap<>());
    Files.write(directory.resolve(FILE), state.toBytes());
  }

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
    CRC32C checksum = new CRC32C();
    DataOutputStream out = new DataOutputStream(new CheckedOutputStream(bytes, checksum));
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.writeUTF(opening);
    out.writeLong(manifest);
    out.writeLong(manifestBytes);
    out.writeInt(wals.size());
    for (Map.Entry<Long, Long> wal : wals.entrySet()) {
      out.writeLong(wal.getKey());
      out.writeLong(wal.getValue());
    }
    out.writeInt((int) checksum.getValue());
    return bytes.toByteArray();
  }
}
