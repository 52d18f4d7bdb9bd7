package io.bloomgate.store.internal.saved;

import io.bloomgate.store.internal.base.DatabaseFiles;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The claim that saved filters cover some tables, from some point in the database's history on. The
 * documentation of this package says what that means, and docs/formats.md has the layout.
 *
 * <p>It has a small file of its own, so that it can move on to a new MANIFEST without the filters
 * being written again. That file is named after the filters. So the one for new filters is in place
 * before they replace the old ones, and a crash at any moment leaves a matching pair.
 *
 * @param filters the digest in the header of the file of filters
 * @param tables the numbers of the tables
 */
record Coverage(FilterFile.Digest filters, ManifestPrefix since, Set<Long> tables) {
  private static final String PREFIX = "BLOOMGATE-COVERAGE-";
  private static final Pattern NAMES = Pattern.compile(PREFIX + "\\p{XDigit}{16}(\\.partial)?");
  private static final CheckedFile.Format FORMAT =
      new CheckedFile.Format(0x42474356 /* "BGCV" */, 1, "Bloomgate's coverage");

  private static Path path(Path directory, FilterFile.Digest filters) {
    return directory.resolve(PREFIX + HexFormat.of().toHexDigits(filters.low()));
  }

  /** Returns null if those filters have no such file, and throws if it is damaged. */
  static @Nullable Coverage read(Path directory, FilterFile.Digest filters) throws IOException {
    Path path = path(directory, filters);
    if (!Files.exists(path)) {
      return null;
    }
    try (DataInputStream in = CheckedFile.open(path, FORMAT)) {
      in.readInt(); // There is only one version.
      Coverage coverage =
          new Coverage(
              FilterFile.Digest.read(in),
              new ManifestPrefix(
                  in.readUTF(), in.readLong(), in.readLong(), FilterFile.Digest.read(in)),
              new HashSet<>());
      for (int left = in.readInt(); left > 0; left--) {
        coverage.tables.add(in.readLong());
      }
      return coverage.filters.equals(filters) && coverage.since.length() > 0 ? coverage : null;
    }
  }

  /** Replaces the file atomically, and returns its size. */
  long write(Path directory) throws IOException {
    try (CheckedFile file = new CheckedFile(path(directory, filters))) {
      long bytes =
          file.write(
              FORMAT,
              out -> {
                filters.write(out);
                out.writeUTF(since.opening());
                out.writeLong(since.number());
                out.writeLong(since.length());
                since.digest().write(out);
                out.writeInt(tables.size());
                for (long table : tables) {
                  out.writeLong(table);
                }
              });
      file.commit();
      return bytes;
    }
  }

  /** Deletes every such file but that of {@code kept}. */
  static void deleteOthers(Path directory, @Nullable Coverage kept) throws IOException {
    for (Path file : DatabaseFiles.list(directory, NAMES)) {
      if (kept == null || !file.equals(path(directory, kept.filters))) {
        Files.deleteIfExists(file);
      }
    }
  }
}
