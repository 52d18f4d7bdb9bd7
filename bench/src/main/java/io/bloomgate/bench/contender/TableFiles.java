package io.bloomgate.bench.contender;

import com.google.common.io.MoreFiles;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Machine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** The SST files of a database, which never change once written. */
final class TableFiles {
  private TableFiles() {}

  static boolean isTable(Path file) {
    return file.toString().endsWith(".sst");
  }

  /** Reads each once, unless they could not all stay in memory. */
  static void fillPageCache(Path directory) throws IOException {
    List<Path> tables =
        MoreFiles.listFiles(directory).stream().filter(TableFiles::isTable).toList();
    if (tables.stream().mapToLong(file -> file.toFile().length()).sum() > Machine.memoryBytes()) {
      return;
    }
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
    for (Path file : tables) {
      try (FileChannel channel = FileChannel.open(file)) {
        while (channel.read(buffer.clear()) >= 0) {
          BenchException.throwIfInterrupted();
        }
      } catch (NoSuchFileException compactedAway) {
        // Its successor has just been written, and so is in the page cache.
      }
    }
  }
}
