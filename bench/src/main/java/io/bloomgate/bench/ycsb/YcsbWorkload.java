package io.bloomgate.bench.ycsb;

import io.bloomgate.Codec;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.duel.Scenario;
import io.bloomgate.bench.duel.Side;
import io.bloomgate.bench.duel.Work;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import site.ycsb.DB;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's six core workloads. Its jar lacks their files, so their properties stand here. */
public enum YcsbWorkload implements Scenario {
  A("zipfian", 50, "update"),
  B("zipfian", 95, "update"),
  C("zipfian", 100, "update"),
  D("latest", 95, "insert"),
  E("zipfian", 95, "insert"),
  F("zipfian", 50, "readmodifywrite");

  private static final int MAX_SCAN_LENGTH = 100;

  private final String distribution;
  private final int readPercent;
  private final String write;

  YcsbWorkload(String distribution, int readPercent, String write) {
    this.distribution = distribution;
    this.readPercent = readPercent;
    this.write = write;
  }

  public String describe() {
    String writes = readPercent == 100 ? "" : ", " + (100 - readPercent) + "% " + write;
    return readPercent + "% " + read() + writes + "; " + distribution;
  }

  private String read() {
    return this == E ? "scan" : "read";
  }

  @Override
  public Work work(Side side) throws Exception {
    CoreWorkload workload = create(side.data());
    if (this != E) {
      side.fillCaches(repeat(side, workload::doTransactionRead));
    }
    return repeat(side, db -> workload.doTransaction(db, null));
  }

  private static Work repeat(Side side, Consumer<DB> operation) {
    return operations -> {
      DB db = new Binding(side.client(Codec.utf8()), side.data().valueBytes());
      return () -> {
        for (int i = 0; i < operations; i++) {
          operation.accept(db);
        }
      };
    };
  }

  CoreWorkload create(Dataset data) throws WorkloadException {
    Map<String, Object> settings = new HashMap<>();
    settings.put("recordcount", data.size());
    // This only sets how many inserts the Zipfian distribution leaves room for.
    settings.put("operationcount", data.size());
    settings.put("fieldcount", Binding.FIELDS);
    settings.put("fieldlength", data.valueBytes() / Binding.FIELDS);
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
