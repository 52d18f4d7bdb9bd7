package io.bloomgate.bench.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFileTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a b\nü\n",
        "a b\r\nü",
        "a b\rü\r",
        "\uFEFFa b\n\uFEFFü\n",
        "\n a b\t\n \n\nü\u00A0\n"
      })
  void howAFileWasSavedDoesNotChangeItsKeys(String text) throws IOException {
    assertThat(KeyFile.read(file(text, UTF_8), false))
        .map(key -> new String(key, UTF_8))
        .containsExactly("a b", "ü");
  }

  @Test
  void aFileThatCannotBeReadRightIsRefusedWithItsCause() {
    refused("a\nü\n", ISO_8859_1, "line 2, is not UTF-8");
    refused("a\n", UTF_16, "UTF-16");
    refused("a\n", UTF_16LE, "UTF-16");
    refused("\n \n", UTF_8, "has no keys");
    refused("a\n" + "b".repeat(65_537), UTF_8, "line 2, is longer than the limit");
  }

  @Test
  void aFilePastTheLimitIsRefused() throws IOException {
    Path file = directory.resolve("large");
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength((256 << 20) + 1);
    }

    assertThatThrownBy(() -> KeyFile.read(file, false)).hasMessageContaining("limit of 256 MiB");
  }

  @Test
  void repeatedKeysAreStoredOnceAndLookedUpEachTime() throws IOException {
    String keys = IntStream.range(0, 300).mapToObj(i -> "k" + i % 150).collect(joining("\n"));
    Dataset data = ListedKeys.dataset(file(keys, UTF_8), false, 4, 1);
    LookupStream lookups =
        LookupStream.of(data, KeyFile.read(file("k7\nk\nk7\nk150\nk", UTF_8), false));

    assertThat(data.size()).isEqualTo(150);
    assertThat(IntStream.range(0, lookups.size()).mapToObj(lookups::isAbsent))
        .containsExactly(false, true, false, true, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"00ff\n0a", "\uFEFF0x00FF\r\n\r\n 0X0A ", "\\x00ff\n\\\\x0a\n"})
  void hexIsReadAsToolsWriteIt(String text) throws IOException {
    assertThat(KeyFile.read(file(text, UTF_8), true))
        .containsExactly(new byte[] {0, -1}, new byte[] {10});
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc", "0g", "00 ff", "0x61 : 0x62", "1.23E+11"})
  void whatIsNotHexIsRefusedWithItsLine(String line) {
    assertThatThrownBy(() -> KeyFile.read(file("00\n" + line, UTF_8), true))
        .hasMessageContaining("line 2, is not hex: \"" + line);
  }

  @Test
  void absentKeysAreAbsentWhereStoredOnesEndInZeroBytes() throws IOException {
    String keys =
        IntStream.range(0, 120)
            .mapToObj(i -> "%02x".formatted(i / 3) + "00".repeat(i % 3))
            .collect(joining("\n"));
    Dataset data = ListedKeys.dataset(file(keys, UTF_8), true, 4, 1);

    assertThat(IntStream.range(0, 120).map(i -> data.indexOf(data.absentKey(i)))).containsOnly(-1);
  }

  private void refused(String text, Charset charset, String cause) {
    assertThatThrownBy(() -> KeyFile.read(file(text, charset), false)).hasMessageContaining(cause);
  }

  private Path file(String text, Charset charset) throws IOException {
    return Files.writeString(directory.resolve("keys.txt"), text, charset);
  }
}
