package io.bloomgate.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import io.bloomgate.Codec;
import io.bloomgate.bench.data.Answers;
import io.bloomgate.bench.data.RandomKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileWriter;
import org.rocksdb.TtlDB;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksJava's side of each call, reading into reused buffers wherever it can. */
class RocksClient<K> implements Client<K> {
  private static final byte[] NO_VALUE = {};

  private final RocksDB db;
  private final PointReads reads;
  private final WriteOptions writes;
  final Function<K, byte[]> encoder;
  private final byte[] keyBuffer = new byte[RandomKeys.MAX_BYTES];
  private final byte[] valueBuffer;
  private final RocksEngine engine;
  private @Nullable PrefixIterator prefixes;
  private @Nullable PointReads snapshot;

  RocksClient(RocksEngine engine, Codec<K> keys, int valueBytes) {
    this.db = engine.db;
    this.reads = engine.reads;
    this.writes = engine.writes;
    this.engine = engine;
    // A user of RocksDB would not pay for the codec's check of surrogates.
    this.encoder = keys.equals(Codec.utf8()) ? key -> ((String) key).getBytes(UTF_8) : keys::encode;
    this.valueBuffer = new byte[valueBytes];
  }

  @Override
  public byte @Nullable [] get(K key) throws RocksDBException {
    int length = reads.get(encoder.apply(key), valueBuffer);
    return length == RocksDB.NOT_FOUND ? null : value(length);
  }

  @Override
  public long answer(K key) throws RocksDBException {
    return answer(reads, key);
  }

  @Override
  public long answerInSnapshot(K key) throws RocksDBException {
    if (snapshot == null) {
      snapshot = engine.inSnapshot();
    }
    return answer(snapshot, key);
  }

  private long answer(PointReads from, K key) throws RocksDBException {
    int length = from.get(encoder.apply(key), valueBuffer);
    return length == RocksDB.NOT_FOUND ? Answers.ABSENT : Answers.of(valueBuffer, length);
  }

  /** Copies no value. {@code keyExists} would look a stored key up twice. */
  @Override
  public boolean contains(K key) throws RocksDBException {
    return reads.get(encoder.apply(key), NO_VALUE) != RocksDB.NOT_FOUND;
  }

  @Override
  public List<byte @Nullable []> getAll(List<K> keys) throws RocksDBException {
    List<byte[]> encoded = new ArrayList<>(keys.size());
    keys.forEach(key -> encoded.add(encoder.apply(key)));
    return reads.getAll(encoded);
  }

  @Override
  public void put(K key, byte[] value) throws RocksDBException {
    db.put(writes, encoder.apply(key), value);
  }

  @Override
  public void putAll(List<K> keys, List<byte[]> values) throws RocksDBException {
    try (WriteBatch batch = new WriteBatch()) {
      for (int i = 0; i < keys.size(); i++) {
        batch.put(encoder.apply(keys.get(i)), values.get(i));
      }
      db.write(writes, batch);
    }
  }

  @Override
  public void delete(K key) throws RocksDBException {
    db.delete(writes, encoder.apply(key));
  }

  @Override
  public void deleteRange(K from, K to) throws RocksDBException {
    db.deleteRange(writes, encoder.apply(from), encoder.apply(to));
  }

  @Override
  public void merge(K key, byte[] operand) throws RocksDBException {
    db.merge(writes, encoder.apply(key), operand);
  }

  @Override
  public void bulkLoad(List<Map.Entry<K, byte[]>> entries) throws IOException, RocksDBException {
    String path = Files.createTempFile(Path.of(db.getName()), "load-", ".tmp").toString();
    try (EnvOptions env = new EnvOptions();
        SstFileWriter file = new SstFileWriter(env, engine.options);
        IngestExternalFileOptions move = new IngestExternalFileOptions().setMoveFiles(true)) {
      file.open(path);
      for (Map.Entry<K, byte[]> entry : entries) {
        file.put(encoder.apply(entry.getKey()), entry.getValue());
      }
      file.finish();
      db.ingestExternalFile(List.of(path), move);
    }
  }

  @Override
  public long floor(K key) throws RocksDBException {
    return scan(key, false, 1, value -> {}) == 0 ? Answers.ABSENT : Answers.of(valueBuffer);
  }

  @Override
  public int scan(K from, boolean ascending, int limit, Consumer<byte[]> values)
      throws RocksDBException {
    if (db instanceof TtlDB) {
      // Its iterators cannot be refreshed.
      try (RocksIterator iterator = db.newIterator(reads.filling)) {
        return scan(iterator, from, ascending, limit, values);
      }
    }
    return scan(engine.rangeIterator(), from, ascending, limit, values);
  }

  private int scan(
      RocksIterator iterator, K from, boolean ascending, int limit, Consumer<byte[]> values)
      throws RocksDBException {
    int count = 0;
    if (ascending) {
      iterator.seek(encoder.apply(from));
    } else {
      iterator.seekForPrev(encoder.apply(from));
    }
    while (iterator.isValid()) {
      iterator.key(keyBuffer);
      values.accept(value(iterator.value(valueBuffer)));
      if (++count == limit) {
        return count;
      } else if (ascending) {
        iterator.next();
      } else {
        iterator.prev();
      }
    }
    iterator.status();
    return count;
  }

  @Override
  public long scanFrom(K from, int limit) throws RocksDBException {
    long first = Answers.ABSENT;
    RocksIterator iterator = engine.rangeIterator();
    iterator.seek(encoder.apply(from));
    for (int count = 0; iterator.isValid(); iterator.next()) {
      iterator.key(keyBuffer);
      int length = iterator.value(valueBuffer);
      first = count == 0 ? Answers.of(valueBuffer, length) : first;
      if (++count == limit) {
        break;
      }
    }
    return first;
  }

  @Override
  public long scanPrefix(K prefix) throws RocksDBException {
    if (prefixes == null) {
      prefixes = engine.iterators.get();
    }
    long answer = Answers.ABSENT;
    RocksIterator iterator = prefixes.seek(encoder.apply(prefix));
    for (; iterator.isValid(); iterator.next()) {
      long value = Answers.of(valueBuffer, iterator.value(valueBuffer));
      answer = Answers.withEntry(answer, keyBuffer, iterator.key(keyBuffer), value);
    }
    iterator.status();
    return answer;
  }

  private byte[] value(int length) {
    Answers.require(length == valueBuffer.length, "a value has the wrong length");
    return valueBuffer;
  }

  /** Guava's filter takes part in lookups and single puts alone. */
  static final class BehindGuava<K> extends RocksClient<K> {
    private final BloomFilter<byte[]> filter;

    BehindGuava(RocksEngine engine, Codec<K> keys, int valueBytes, BloomFilter<byte[]> filter) {
      super(engine, keys, valueBytes);
      this.filter = filter;
    }

    @Override
    public long answer(K key) throws RocksDBException {
      return filter.mightContain(encoder.apply(key)) ? super.answer(key) : Answers.ABSENT;
    }

    @Override
    public void put(K key, byte[] value) throws RocksDBException {
      filter.put(encoder.apply(key));
      super.put(key, value);
    }
  }
}
