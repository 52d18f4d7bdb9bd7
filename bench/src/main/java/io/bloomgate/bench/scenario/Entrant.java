package io.bloomgate.bench.scenario;

import io.bloomgate.bench.contender.EngineKind;
import io.bloomgate.bench.contender.StoredData;

/** An engine on its data, under the label that it has in a comparison. */
public record Entrant(String label, EngineKind kind, StoredData data) {
  public Entrant(EngineKind kind, StoredData data) {
    this(kind.label(), kind, data);
  }
}
