package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.internal.base.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Copies, compares and damages the files of a database. */
public final class TestFiles {
  private TestFiles() {}

  /** A copy of an open database that is not being written is what a crash would leave. */
  static Path copy(Path from, Path to) throws IOException {
    for (Path file : walk(from)) {
      Files.copy(file, to.resolve(from.relativize(file)));
    }
    return to;
  }

  /** Returns the name of each file with its length and a hash of its bytes. */
  public static Map<Path, String> contents(Path directory) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path file : walk(directory)) {
      byte[] bytes = Files.isDirectory(file) ? new byte[0] : Files.readAllBytes(file);
      contents.put(directory.relativize(file), bytes.length + "/" + Arrays.hashCode(bytes));
    }
    return contents;
  }

  static List<Path> list(Path directory, String names) throws IOException {
    return DatabaseFiles.list(directory, Pattern.compile(names));
  }

  static Path newest(Path directory, String names) throws IOException {
    List<Path> files = list(directory, names);
    return files.get(files.size() - 1);
  }

  /** Edits a text file, in which the pattern must occur. */
  static void replace(Path file, String pattern, String replacement) throws IOException {
    String text = Files.readString(file, ISO_8859_1);
    String edited = text.replaceAll(pattern, replacement);
    assertThat(edited).as("the text with %s replaced", pattern).isNotEqualTo(text);
    Files.writeString(file, edited, ISO_8859_1);
  }

  static void flipByte(Path file, long position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) position] ^= 0x55;
    Files.write(file, bytes);
  }

  private static List<Path> walk(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.toList();
    }
  }
}
