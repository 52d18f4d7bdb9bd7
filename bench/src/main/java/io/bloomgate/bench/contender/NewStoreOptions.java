package io.bloomgate.bench.contender;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.MoreFiles;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.Workspace;
import io.bloomgate.store.KeyValueStore;
import io.bloomgate.store.StoreBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;

/**
 * The RocksDB options that the store gives a new database. They are borrowed from a store that is
 * made for the purpose, so that they cannot fall behind.
 */
final class NewStoreOptions {
  private static final Pattern FILTER_BITS = Pattern.compile("(filter_policy=\\w+:)([\\d.]+)");

  private NewStoreOptions() {}

  /**
   * Returns those of the store's last column family, with the caches and filters of a peer.
   *
   * @param beside the store is made next to this directory, and removed again
   * @param kind says what kind of store it is
   */
  static Options borrow(
      NativeObjects natives, Path beside, EngineOptions settings, UnaryOperator<StoreBuilder> kind)
      throws IOException {
    Path scratch = Files.createTempDirectory(beside.toAbsolutePath().getParent(), "options-");
    // Given only a size, the store would make an LRU cache, which is slower than its usual one.
    StoreBuilder builder =
        kind.apply(KeyValueStore.builder(scratch))
            .blockCache(RocksEngine.blockCache(natives, settings));
    if (settings.extraBloomBits() > 0) {
      builder.open().close();
      addFilterBits(scratch, settings.extraBloomBits());
    }
    List<DBOptions> database = new ArrayList<>();
    List<ColumnFamilyOptions> families = new ArrayList<>();
    builder
        .dbOptions(options -> database.add(natives.own(new DBOptions(options))))
        .familyOptions(
            (name, options) -> families.add(natives.own(new ColumnFamilyOptions(options))))
        .open()
        .close();
    Workspace.deleteTree(scratch);
    Options options = natives.own(new Options(database.get(0), families.get(families.size() - 1)));
    return RocksEngine.adjusted(natives, options, settings);
  }

  /** RocksJava can only replace all table options at once, so this edits the stored text. */
  private static void addFilterBits(Path store, double extra) throws IOException {
    for (Path file : MoreFiles.listFiles(store)) {
      if (file.getFileName().toString().startsWith("OPTIONS-")) {
        Matcher bits = FILTER_BITS.matcher(Files.readString(file, ISO_8859_1));
        if (!bits.find()) {
          throw new BenchException("a new store has no filter policy to add bits to");
        }
        String edited = bits.replaceAll(old -> "$1" + (Double.parseDouble(old.group(2)) + extra));
        Files.writeString(file, edited, ISO_8859_1);
      }
    }
  }
}
