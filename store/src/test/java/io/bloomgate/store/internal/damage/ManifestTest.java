package io.bloomgate.store.internal.damage;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.store.PlainRocksDb;
import io.bloomgate.store.internal.base.DatabaseFiles;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestTest {
  @TempDir Path directory;

  @Test
  void manifestIsReadAsRocksDbReadsIt() throws Exception {
    try (PlainRocksDb plain = new PlainRocksDb(directory)) {
      // Enough records that some lie across the edge of a block.
      for (int i = 0; i < 40; i++) {
        plain.put(i + "k".repeat(2000), "v");
        plain.flush();
        Manifest manifest = new Manifest(DatabaseFiles.manifest(directory));
        assertThat(manifest.firstWal())
            .isEqualTo(plain.db.getLongProperty("rocksdb.min-log-number-to-keep"))
            .isLessThan(manifest.nextFile());
      }
    }
  }
}
