package io.bloomgate.spring;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Always up: a gate that passes lookups through is slower, and no reason to stop an instance. */
final class GateHealth implements HealthIndicator {
  private final RepositoryGates gates;

  GateHealth(RepositoryGates gates) {
    this.gates = gates;
  }

  @Override
  public Health health() {
    Health.Builder health = Health.up();
    for (String name : gates.stats().keySet()) {
      health.withDetail(
          name,
          gates.whyPassingThrough(name).map(why -> "passing through: " + why).orElse("filtering"));
    }
    gates.leftAlone().forEach((method, why) -> health.withDetail(method, "left alone: " + why));
    return health.build();
  }
}
