package io.bloomgate.bench.duel;

import io.bloomgate.Codec;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.harness.Names;
import java.util.Optional;

/** The calls of the store. */
public enum Call implements Scenario {
  GET_ABSENT("get"),
  GET_PRESENT("get"),
  GET_MIX("get"),
  CONTAINS_ABSENT("get, no value"),
  CONTAINS_PRESENT("get, no value"),
  GETALL_ABSENT("multiGet of " + Reads.GET_ALL_KEYS),
  GETALL_PRESENT("multiGet of " + Reads.GET_ALL_KEYS),
  STRING_ABSENT("encode, get"),
  STRING_PRESENT("encode, get"),
  LONG_ABSENT("encode, get"),
  LONG_PRESENT("encode, get"),
  UUID_ABSENT("encode, get"),
  UUID_PRESENT("encode, get"),
  MAP_ABSENT("get"),
  MAP_PRESENT("get"),
  MAP_PUT("get, put"),
  PUT_NEW("put"),
  PUT_EXISTING("put"),
  PUT_IF_ABSENT("get, put"),
  PUT_BATCH("batch of " + Writes.BATCH_KEYS),
  COMPUTE("get, put"),
  DELETE("delete"),
  SCAN_SHORT("iterate over " + Call.SHORT_SCAN),
  SCAN_LONG("iterate over " + Call.LONG_SCAN),
  OPEN("open"),
  CLOSE("close");

  private static final int SHORT_SCAN = 10;
  private static final int LONG_SCAN = 1_000;
  private static final double MIX_ABSENT_SHARE = 0.9;

  private final String peerCall;

  Call(String peerCall) {
    this.peerCall = peerCall;
  }

  /** Returns what RocksDB does in place of this call. */
  public String peerCall() {
    return peerCall;
  }

  /** Returns the options that give keys of this call's type, unless {@code data} has such keys. */
  public Optional<String> missingKeys(Dataset data) {
    boolean text = data.shape() instanceof KeyShape shape && shape.isText();
    int binaryBytes = text ? 0 : data.key(0).length;
    return Optional.ofNullable(
        switch (this) {
          case STRING_ABSENT, STRING_PRESENT -> text ? null : "--shape urls, words, tenant or uuid";
          case LONG_ABSENT, LONG_PRESENT ->
              binaryBytes == 8 ? null : "--shape sequential or --key-bytes 8";
          case UUID_ABSENT, UUID_PRESENT -> binaryBytes == 16 ? null : "--key-bytes 16";
          default -> null;
        });
  }

  @Override
  public boolean isForOneThread() {
    return this == OPEN || this == CLOSE;
  }

  @Override
  public boolean isStateless() {
    return switch (this) {
      case GET_ABSENT,
          CONTAINS_ABSENT,
          GETALL_ABSENT,
          STRING_ABSENT,
          LONG_ABSENT,
          UUID_ABSENT,
          MAP_ABSENT ->
          true;
      default -> false;
    };
  }

  @Override
  public Work work(Side side) throws Exception {
    Dataset data = side.data();
    Codec<byte[]> bytes = Codec.bytes();
    return switch (this) {
      case GET_ABSENT, GET_PRESENT -> get(side, bytes);
      case GET_MIX -> Reads.zipfian(side, MIX_ABSENT_SHARE);
      case CONTAINS_ABSENT, CONTAINS_PRESENT -> Reads.contains(side, bytes, feed(data, bytes));
      case GETALL_ABSENT, GETALL_PRESENT -> Reads.getAll(side, bytes, feed(data, bytes));
      case STRING_ABSENT, STRING_PRESENT -> get(side, Codec.utf8());
      case LONG_ABSENT, LONG_PRESENT -> get(side, Codec.int64());
      case UUID_ABSENT, UUID_PRESENT -> get(side, Codec.uuid());
      case MAP_ABSENT, MAP_PRESENT -> Reads.mapGet(side, bytes, feed(data, bytes));
      case MAP_PUT -> Writes.mapPut(side, Entry.fresh(data));
      case PUT_NEW -> Writes.put(side, Entry.fresh(data));
      case PUT_EXISTING -> Writes.put(side, Entry.stored(data));
      case PUT_IF_ABSENT -> Writes.putIfAbsent(side, Entry.fresh(data));
      case PUT_BATCH -> Writes.batch(side);
      case COMPUTE -> Writes.compute(side);
      case DELETE -> Writes.delete(side);
      case SCAN_SHORT -> Reads.scan(side, SHORT_SCAN);
      case SCAN_LONG -> Reads.scan(side, LONG_SCAN);
      case OPEN -> new Repeated(side::close, side::ensureOpen);
      case CLOSE -> new Repeated(side::ensureOpen, side::close);
    };
  }

  private <K> Work get(Side side, Codec<K> codec) {
    return Reads.get(side, codec, feed(side.data(), codec));
  }

  private <K> KeyFeed<K> feed(Dataset data, Codec<K> codec) {
    return isStateless() ? KeyFeed.absent(data, codec) : KeyFeed.present(data, codec);
  }

  /** Returns the name on the command line. */
  @Override
  public String toString() {
    return Names.of(this);
  }
}
