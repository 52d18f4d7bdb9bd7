package io.bloomgate.bench.scenario;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.YcsbKeys;
import io.bloomgate.bench.harness.Work;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import site.ycsb.DB;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's six core workloads. Its jar lacks their files, so their properties stand here. */
public enum YcsbWorkload {
  A("zipfian", 50, "update"),
  B("zipfian", 95, "update"),
  C("zipfian", 100, "update"),
  D("latest", 95, "insert"),
  E("zipfian", 95, "insert"),
  F("zipfian", 50, "readmodifywrite");

  public static final int FIELDS = 10;
  private static final int MAX_SCAN_LENGTH = 100;

  private final String distribution;
  private final int readPercent;
  private final String write;

  YcsbWorkload(String distribution, int readPercent, String write) {
    this.distribution = distribution;
    this.readPercent = readPercent;
    this.write = write;
  }

  public Scenario on(Dataset data) {
    String writes = readPercent == 100 ? "" : ", " + (100 - readPercent) + "% " + write;
    String detail = readPercent + "% " + read() + writes + "; " + distribution;
    return new Scenario(name(), detail, Scenario.Mode.STATEFUL, engine -> work(engine, data))
        .onFullCache(data);
  }

  private String read() {
    return this == E ? "scan" : "read";
  }

  private Work work(Engine engine, Dataset data) throws Exception {
    CoreWorkload workload = create(data);
    if (this != E) {
      Reads.fillCaches(repeat(engine, data, workload::doTransactionRead), data, Reads.CACHE_FILL);
    }
    return repeat(engine, data, db -> workload.doTransaction(db, null));
  }

  private static Work repeat(Engine engine, Dataset data, Consumer<DB> operation) {
    return new Work(
        operations -> {
          DB db =
              new YcsbBinding(engine.client(Codec.utf8(), data.valueBytes()), data.valueBytes());
          return () -> {
            for (int i = 0; i < operations; i++) {
              operation.accept(db);
            }
          };
        });
  }

  CoreWorkload create(Dataset data) throws WorkloadException {
    Map<String, Object> settings = new HashMap<>();
    settings.put("recordcount", data.size());
    // This only sets how many inserts the Zipfian distribution leaves room for.
    settings.put("operationcount", data.size());
    settings.put("fieldcount", FIELDS);
    settings.put("fieldlength", data.valueBytes() / FIELDS);
    settings.put("zeropadding", YcsbKeys.DIGITS);
    settings.put("requestdistribution", distribution);
    settings.put("maxscanlength", MAX_SCAN_LENGTH);
    // These two are not 0 by default.
    settings.put("readproportion", 0);
    settings.put("updateproportion", 0);
    settings.put(read() + "proportion", readPercent / 100.0);
    settings.put(write + "proportion", (100 - readPercent) / 100.0);

    Properties properties = new Properties();
    settings.forEach((name, value) -> properties.setProperty(name, value.toString()));
    Measurements.setProperties(properties);
    CoreWorkload workload = new CoreWorkload();
    workload.init(properties);
    return workload;
  }
}
