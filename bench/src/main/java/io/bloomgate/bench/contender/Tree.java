package io.bloomgate.bench.contender;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import io.bloomgate.Codec;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Machine;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.rocksdb.RocksDBException;

/**
 * A loaded, closed database that is only ever copied, by any JVM. Copies share its table files by
 * hard link, so that they are nearly free, and contenders read the very same pages.
 *
 * @param memtableShare the files lack the entries whose {@linkplain Dataset#lot lot} is below this
 */
public record Tree(String directory, Dataset data, double memtableShare) implements Serializable {
  private static final int BATCH = 1_000;

  /** Opens a new copy inside {@code scratch}, with every entry in it and its filters built. */
  Engine open(EngineKind kind, Path scratch, EngineOptions options) throws Exception {
    return fill(kind.open(copy(scratch), options));
  }

  /** Puts the entries that the files lack, and closes the engine if that fails. */
  <E extends Engine> E fill(E engine) throws RocksDBException {
    try {
      Client<byte[]> client = engine.client(Codec.bytes(), data.valueBytes());
      for (List<Integer> batch : Lists.partition(memtable().boxed().toList(), BATCH)) {
        client.putAll(Lists.transform(batch, data::key), Lists.transform(batch, data::value));
      }
      engine.awaitFilters();
      return engine;
    } catch (RocksDBException | RuntimeException e) {
      engine.close();
      throw e;
    }
  }

  IntStream memtable() {
    return IntStream.range(0, data.size()).filter(index -> data.lot(index) < memtableShare);
  }

  /** Returns a new directory inside {@code scratch} with this tree's files. */
  public Path copy(Path scratch) throws IOException {
    Path copy = Files.createTempDirectory(scratch, "copy-");
    for (Path file : MoreFiles.listFiles(Path.of(directory))) {
      Path target = copy.resolve(file.getFileName());
      if (!isTable(file) || !link(target, file)) {
        Files.copy(file, target);
      }
    }
    return copy;
  }

  private static boolean link(Path link, Path existing) throws IOException {
    try {
      Files.createLink(link, existing);
      return true;
    } catch (UnsupportedOperationException | FileSystemException noHardLinksHere) {
      return false;
    }
  }

  /** Table files never change once they are written. */
  private static boolean isTable(Path file) {
    return file.toString().endsWith(".sst");
  }

  /** Reads each table file of a closed database once, unless they could not all stay in memory. */
  static void fillPageCache(String directory) throws IOException {
    List<Path> tables =
        MoreFiles.listFiles(Path.of(directory)).stream().filter(Tree::isTable).toList();
    if (tables.stream().mapToLong(file -> file.toFile().length()).sum() > Machine.memoryBytes()) {
      return;
    }
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
    for (Path file : tables) {
      try (FileChannel channel = FileChannel.open(file)) {
        while (channel.read(buffer.clear()) >= 0) {
          BenchException.throwIfInterrupted();
        }
      }
    }
  }
}
