package io.bloomgate.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.bloomgate.Codec;
import io.bloomgate.bench.contender.Client;
import io.bloomgate.bench.contender.Engine;
import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.EngineOptions;
import io.bloomgate.bench.contender.GateEngine;
import io.bloomgate.bench.data.Dataset;
import io.bloomgate.bench.data.YcsbKeys;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.workloads.CoreWorkload;

class YcsbWorkloadTest {
  private static final int OPERATIONS = 2_000;

  private final Dataset data = new Dataset(new YcsbKeys(), 300, 20, 1);

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"A, 1, 0", "B, 1, 0", "C, 1, 0", "D, 0.95, 0.05", "E, 0, 0.05", "F, 1.5, 0"})
  void ycsbFindsEveryLoadedRecord(YcsbWorkload name, double lookupsEach, double insertsEach)
      throws Exception {
    try (GateEngine db = new GateEngine(directory, EngineOptions.UNCACHED)) {
      IntStream.range(0, data.size()).forEach(i -> db.store().put(data.key(i), data.value(i)));
      CoreWorkload workload = name.create(data);
      YcsbBinding binding =
          new YcsbBinding(db.client(Codec.utf8(), data.valueBytes()), data.valueBytes());

      for (int i = 0; i < OPERATIONS; i++) {
        workload.doTransaction(binding, null);
      }

      assertThat((double) db.store().stats().lookups() / OPERATIONS)
          .isCloseTo(lookupsEach, within(0.08));
      assertThat((double) (db.store().asMap().size() - data.size()) / OPERATIONS)
          .isCloseTo(insertsEach, within(0.03));
    }
  }

  @Test
  void anUpdateChangesOneFieldAndAMissingRecordEndsTheRun() throws Exception {
    try (Engine db = EngineKind.BLOOM.open(directory, EngineOptions.UNCACHED)) {
      Client<String> client = db.client(Codec.utf8(), 10);
      YcsbBinding binding = new YcsbBinding(client, 10);
      client.put("k", "0123456789".getBytes(UTF_8));

      binding.update("t", "k", Map.of("field3", new ByteArrayByteIterator(new byte[] {'x'})));

      assertThat(client.get("k")).asString(UTF_8).isEqualTo("012x456789");
      assertThatThrownBy(() -> binding.read("t", "other", null, new HashMap<>()))
          .hasMessageStartingWith("wrong answer");
    }
  }
}
