package io.bloomgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksIterator;

/**
 * A program on an older rocksdbjni. It takes a command and a directory from each line of its input,
 * and answers with one line.
 */
final class OldRocksDb {
  private OldRocksDb() {}

  public static void main(String[] arguments) throws Exception {
    RocksDB.loadLibrary();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] words = line.split(" ", 2);
      try {
        System.out.println(words[0].equals("options") ? loadOptions(words[1]) : use(words));
      } catch (Exception e) {
        System.out.println(e.getCause() == null ? e : e.getCause());
      }
    }
  }

  /** Returns the entries of each column family, after writing some if the database is new. */
  private static String use(String[] words) throws Exception {
    boolean create = words[0].equals("create");
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    try (Options plain = new Options();
        DBOptions options = new DBOptions().setCreateIfMissing(create);
        ColumnFamilyOptions family = new ColumnFamilyOptions()) {
      family.setMergeOperatorName("stringappend");
      List<ColumnFamilyDescriptor> families = new ArrayList<>();
      for (byte[] name :
          create
              ? List.of(RocksDB.DEFAULT_COLUMN_FAMILY)
              : RocksDB.listColumnFamilies(plain, words[1])) {
        families.add(new ColumnFamilyDescriptor(name, family));
      }
      try (RocksDB db = RocksDB.open(options, words[1], families, handles);
          FlushOptions flush = new FlushOptions()) {
        if (create) {
          db.put("flushed".getBytes(UTF_8), "1".getBytes(UTF_8));
          db.flush(flush);
          db.put("logged".getBytes(UTF_8), "2".getBytes(UTF_8));
        }
        String entries = handles.stream().map(h -> read(db, h)).collect(Collectors.joining());
        handles.forEach(ColumnFamilyHandle::close);
        return entries;
      }
    }
  }

  /** Finds each key by a scan, and its value by a lookup, which goes through the filters. */
  private static String read(RocksDB db, ColumnFamilyHandle family) {
    List<String> entries = new ArrayList<>();
    try (RocksIterator all = db.newIterator(family)) {
      for (all.seekToFirst(); all.isValid(); all.next()) {
        byte[] value = db.get(family, all.key());
        entries.add(new String(all.key(), UTF_8) + "=" + new String(value, UTF_8));
      }
      all.status();
      return entries.toString();
    } catch (Exception e) {
      return e.toString();
    }
  }

  private static String loadOptions(String directory) throws Exception {
    List<ColumnFamilyDescriptor> families = new ArrayList<>();
    try (DBOptions options = new DBOptions()) {
      if (RocksDB.rocksdbVersion().getMajor() < 8) {
        OptionsUtil.class
            .getMethod(
                "loadLatestOptions",
                String.class,
                Env.class,
                DBOptions.class,
                List.class,
                boolean.class)
            .invoke(null, directory, Env.getDefault(), options, families, true);
      } else {
        try (ConfigOptions config = new ConfigOptions().setIgnoreUnknownOptions(true)) {
          OptionsUtil.loadLatestOptions(config, directory, options, families);
        }
      }
    }
    return families.size() + " families";
  }
}
