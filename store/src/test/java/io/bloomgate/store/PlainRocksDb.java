package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileWriter;

/** RocksDB as a program without Bloomgate uses it. Closing leaves unflushed writes in the WAL. */
public final class PlainRocksDb implements AutoCloseable {
  static {
    RocksDB.loadLibrary();
  }

  interface Records {
    void write(SstFileWriter file) throws RocksDBException;
  }

  public final RocksDB db;
  final List<ColumnFamilyHandle> families = new ArrayList<>();

  private final DBOptions options = new DBOptions();
  private final ColumnFamilyOptions familyOptions = new ColumnFamilyOptions();

  public PlainRocksDb(Path directory) throws RocksDBException {
    this(directory, options -> {}, options -> {});
  }

  /** Opens or creates the default column family and then the {@code others}, all tuned alike. */
  PlainRocksDb(
      Path directory,
      Consumer<DBOptions> tuning,
      Consumer<ColumnFamilyOptions> familyTuning,
      String... others)
      throws RocksDBException {
    tuning.accept(options.setCreateIfMissing(true).setCreateMissingColumnFamilies(true));
    familyTuning.accept(familyOptions);
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    descriptors.add(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, familyOptions));
    for (String name : others) {
      descriptors.add(new ColumnFamilyDescriptor(bytes(name), familyOptions));
    }
    db = RocksDB.open(options, directory.toString(), descriptors, families);
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Returns the lines of the newest OPTIONS file, each by its section and name. */
  static Map<String, String> storedOptions(Path directory) throws IOException {
    Map<String, String> options = new LinkedHashMap<>();
    String section = "";
    for (String line :
        Files.readAllLines(TestFiles.newest(directory, "OPTIONS-\\d+"), ISO_8859_1)) {
      if (line.startsWith("[")) {
        section = line;
      } else if (line.contains("=")) {
        options.put(section + line.split("=", 2)[0], line.split("=", 2)[1]);
      }
    }
    return options;
  }

  static Path sstFile(Path file, Records records) throws RocksDBException {
    return sstFile(file, options -> {}, records);
  }

  static Path sstFile(Path file, Consumer<Options> tuning, Records records)
      throws RocksDBException {
    try (Options options = new Options();
        EnvOptions env = new EnvOptions()) {
      tuning.accept(options);
      try (SstFileWriter writer = new SstFileWriter(env, options)) {
        writer.open(file.toString());
        records.write(writer);
        writer.finish();
      }
    }
    return file;
  }

  public void put(String key, String value) throws RocksDBException {
    db.put(bytes(key), bytes(value));
  }

  String get(String key) throws RocksDBException {
    byte[] value = db.get(bytes(key));
    return value == null ? null : new String(value, UTF_8);
  }

  /** Adds a key that overlaps no other, which leaves the sequence number as it is. */
  void ingest(Path scratchFile, String key, String value) throws RocksDBException {
    sstFile(scratchFile, file -> file.put(bytes(key), bytes(value)));
    try (IngestExternalFileOptions ingest = new IngestExternalFileOptions()) {
      db.ingestExternalFile(List.of(scratchFile.toString()), ingest);
    }
  }

  public void flush() throws RocksDBException {
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
      db.flush(flush, families);
    }
  }

  @Override
  public void close() throws RocksDBException {
    db.closeE();
    options.close();
    familyOptions.close();
  }
}
