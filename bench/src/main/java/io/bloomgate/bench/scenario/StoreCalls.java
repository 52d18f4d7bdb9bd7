package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.Draws;
import io.bloomgate.bench.data.KeyShape;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.LookupStream;
import io.bloomgate.bench.harness.Units;
import io.bloomgate.bench.harness.Work;
import io.bloomgate.bench.scenario.LookupLoop.Call;
import io.bloomgate.bench.scenario.Scenario.Mode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;

/** The public calls of the store. The detail of each says what RocksDB does in its place. */
public final class StoreCalls {
  private final Dataset data;
  private final List<Scenario> calls = new ArrayList<>();

  private StoreCalls(Dataset data) {
    this.data = data;
  }

  /** Returns every call, also those that {@linkplain #missingKeys these keys do not allow}. */
  public static List<Scenario> of(Dataset data) {
    StoreCalls all = new StoreCalls(data);
    all.lookups("get", "get", Call.GET, () -> Codec.bytes());
    all.add("get-half", "get", engine -> Reads.half(engine, data));
    all.add("get-mix", "get", engine -> Reads.mixed(engine, data));
    all.lookups("contains", "get, no value", Call.CONTAINS, () -> Codec.bytes());
    all.lookups(
        "getall", "multiGet of " + LookupLoop.GET_ALL_KEYS, Call.GET_ALL, () -> Codec.bytes());
    all.lookups("string", "encode, get", Call.GET, () -> Codec.utf8());
    all.lookups("long", "encode, get", Call.GET, () -> Codec.int64());
    all.lookups("uuid", "encode, get", Call.GET, () -> Codec.uuid());
    all.lookups("map", "get", Call.MAP_GET, () -> Codec.bytes());
    all.lookups("snapshot", "get in a snapshot", Call.SNAPSHOT_GET, () -> Codec.bytes());
    all.add("floor", "seekForPrev", engine -> Reads.floors(engine, data));
    all.writes("map-put", "get, put", Writes.Call.MAP_PUT, true);
    all.writes("put-new", "put", Writes.Call.PUT, true);
    all.writes("put-existing", "put", Writes.Call.PUT, false);
    all.writes("put-if-absent", "get, put", Writes.Call.PUT_IF_ABSENT, true);
    all.add(
        "put-batch",
        "batch of " + Writes.BATCH_KEYS,
        engine -> Writes.batches(engine, data, false));
    all.add(
        "put-all-if-absent",
        "multiGet, batch of " + Writes.BATCH_KEYS,
        engine -> Writes.batches(engine, data, true));
    all.add("merge", "merge", Mode.MERGING, engine -> Writes.merges(engine, data));
    all.writes("compute", "get, put", Writes.Call.COMPUTE, false);
    all.writes("delete", "delete", Writes.Call.DELETE, false);
    all.add(
        "delete-range",
        "deleteRange of " + RangeWrites.DELETED_KEYS,
        engine -> RangeWrites.deletes(engine, data));
    all.add(
        "bulk-load",
        "write and ingest " + Units.count(RangeWrites.loadedKeys(data)),
        Mode.INGESTING,
        engine -> RangeWrites.loads(engine, data));
    all.add("scan-short", "iterate over 10", engine -> Reads.scan(engine, data, true, 10));
    all.add("scan-long", "iterate over 1000", engine -> Reads.scan(engine, data, true, 1_000));
    all.add(
        "scan-descending", "iterate back over 100", engine -> Reads.scan(engine, data, false, 100));
    all.calls.add(new Scenario("open", "open", Mode.SERIAL, engine -> openOrClose(engine, true)));
    all.calls.add(
        new Scenario("close", "close", Mode.SERIAL, engine -> openOrClose(engine, false)));
    return all.calls;
  }

  /** Returns the options that give keys of this call's type, unless {@code data} has such keys. */
  public static Optional<String> missingKeys(Scenario call, Dataset data) {
    boolean text = data.shape() instanceof KeyShape shape && shape.isText();
    int binaryBytes = text ? 0 : data.key(0).length;
    return Optional.ofNullable(
        switch (call.name().replaceFirst("-.*", "")) {
          case "string" -> text ? null : "--shape urls, words, tenant or uuid";
          case "long" -> binaryBytes == 8 ? null : "--shape sequential or --key-bytes 8";
          case "uuid" -> binaryBytes == 16 ? null : "--key-bytes 16";
          default -> null;
        });
  }

  /** A codec cannot be sent to another JVM, but the way to get it can. */
  private interface CodecSource extends Serializable {
    Codec<?> get();
  }

  private void lookups(String name, String detail, Call call, CodecSource codec) {
    Dataset data = this.data;
    LookupSource source = LookupSource.of(data);
    calls.add(
        new Scenario(
            name + "-absent",
            detail,
            Mode.REPEATING,
            engine ->
                Reads.repeating(engine, call, codec.get(), source.make(1, Integer.MAX_VALUE))));
    add(
        name + "-present",
        detail,
        engine -> {
          IntSupplier stored = Draws.shuffled(data.size(), data.seed());
          return Reads.endless(engine, call, codec.get(), LookupStream.endless(data, 0, stored));
        });
  }

  private void writes(String name, String detail, Writes.Call call, boolean newKeys) {
    Dataset data = this.data;
    add(
        name,
        detail,
        engine ->
            Writes.each(engine, data, call, newKeys ? Writes.fresh(data, 0) : Writes.stored(data)));
  }

  private void add(String name, String detail, Scenario.Script script) {
    add(name, detail, Mode.STATEFUL, script);
  }

  private void add(String name, String detail, Mode mode, Scenario.Script script) {
    calls.add(new Scenario(name, detail, mode, script).onFullCache(data));
  }

  /** Each of the two must be undone by the other before it can run again, so steps are of one. */
  private static Work openOrClose(Engine first, boolean timeOpen) {
    Engine[] engine = {first};
    Work.Step close = () -> engine[0].close();
    Work.Step open =
        () -> {
          engine[0] = engine[0].reopen();
          engine[0].awaitFilters();
        };
    return new Work(
            one -> {
              close.run();
              if (timeOpen) {
                return open;
              }
              open.run();
              return close;
            })
        .maxStep(1)
        .closing(close::run);
  }
}
