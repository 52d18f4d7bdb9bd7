package io.bloomgate.store.internal.saved;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * A file that begins with a magic number and a version, ends with a checksum, and is replaced
 * atomically. Uses streams, which an interrupt does not close. The message of each exception on
 * reading completes "Rebuilding the filters, as ...".
 */
final class CheckedFile implements Closeable {
  private static final int BUFFER = 1 << 16;

  /** {@code contents} completes "it is not a file of ...". All versions up to this one are read. */
  record Format(int magic, int version, String contents) {}

  /** Writes what lies between the version and the checksum. */
  interface Body {
    void write(DataOutputStream out) throws IOException;
  }

  private final Path path;
  private final Path partial;

  /** Prepares to replace the file. Unless {@link #commit} is called, closing leaves the old one. */
  CheckedFile(Path path) {
    this.path = path;
    this.partial = partialOf(path);
  }

  static Path partialOf(Path path) {
    return path.resolveSibling(path.getFileName() + ".partial");
  }

  /** Writes and syncs the new contents under another name, and returns their size. */
  long write(Format format, Body body) throws IOException {
    try (FileOutputStream file = new FileOutputStream(partial.toFile())) {
      CRC32C checksum = new CRC32C();
      DataOutputStream out =
          new DataOutputStream(
              new BufferedOutputStream(new CheckedOutputStream(file, checksum), BUFFER));
      out.writeInt(format.magic);
      out.writeInt(format.version);
      body.write(out);
      out.flush();
      out.writeInt((int) checksum.getValue());
      out.flush();
      file.getFD().sync();
    }
    return Files.size(partial);
  }

  void commit() throws IOException {
    Files.move(partial, path, ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(partial);
  }

  /**
   * Returns the version and the body, followed by the checksum. That has been checked, so that a
   * damaged length is never used to allocate memory. The file is opened only once, as a running
   * store may replace it.
   */
  static DataInputStream open(Path path, Format format) throws IOException {
    RandomAccessFile file = openRegular(path);
    try {
      DataInputStream in = stream(file);
      CRC32C checksum = new CRC32C();
      in.mark(8);
      readPreamble(in, format);
      in.reset();
      byte[] buffer = new byte[BUFFER];
      for (long left = file.length() - 4; left > 0; left -= BUFFER) {
        int count = (int) Math.min(left, BUFFER);
        in.readFully(buffer, 0, count);
        checksum.update(buffer, 0, count);
      }
      if (in.readInt() != (int) checksum.getValue()) {
        throw new IOException("it is truncated or corrupt: its checksum does not match");
      }
      file.seek(Integer.BYTES);
      return stream(file);
    } catch (EOFException e) {
      file.close();
      throw new IOException("it is truncated", e);
    } catch (IOException | RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  /** Returns a stream whose closing closes the file. */
  private static DataInputStream stream(RandomAccessFile file) throws IOException {
    return new DataInputStream(new BufferedInputStream(new FileInputStream(file.getFD()), BUFFER));
  }

  private static RandomAccessFile openRegular(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new IOException("it is not a regular file");
    }
    return new RandomAccessFile(path.toFile(), "r");
  }

  private static void readPreamble(DataInputStream in, Format format) throws IOException {
    if (in.readInt() != format.magic) {
      throw new IOException("it is not a file of " + format.contents);
    }
    int version = in.readInt();
    if (version < 1 || version > format.version) {
      throw new IOException(
          "it has format version " + version + ", and this release reads up to " + format.version);
    }
  }
}
