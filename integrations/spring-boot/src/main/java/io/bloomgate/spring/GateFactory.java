package io.bloomgate.spring;

import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.dao.GateException;
import io.bloomgate.postgres.PostgresFeed;
import io.bloomgate.spring.BloomgateProperties.Mode;
import io.bloomgate.spring.internal.jdbc.ColumnGate;
import io.bloomgate.spring.internal.jdbc.KeyType;
import io.bloomgate.spring.internal.jdbc.Server;
import io.bloomgate.spring.internal.sql.Target;

/** Builds the gate of a column as the properties say. */
final class GateFactory {
  private final BloomgateProperties settings;
  private final Server server;
  private final DirectLogin login;

  GateFactory(BloomgateProperties settings, Server server, DirectLogin login) {
    this.settings = settings;
    this.server = server;
    this.login = login;
  }

  <K> ColumnGate<K> build(String name, String schema, MappedColumn column, KeyType<K> type)
      throws NotGated {
    Target target = column.target();
    // The watch holds each write open until its transaction ends, and keeps snapshots from the
    // gate.
    GateBuilder<K> gate =
        Gate.builder(type.codec())
            .name(name)
            .autoCommit()
            .falsePositiveRate(settings.falsePositiveRate())
            .checksPerSecond(settings.checksPerSecond())
            .shadow(settings.shadow());
    if (settings.filterBudget() != null) {
      gate.filterBudgetBytes(settings.filterBudget().toBytes());
    }
    try {
      if (settings.mode() == Mode.SOLE_WRITER) {
        gate.keys(type.scan().of(server.source, target.table(), target.column()).inSchema(schema))
            .soleWriter();
      } else {
        PostgresFeed<K> feed =
            type.feed().of(feedBuilder().inSchema(schema), target.table(), target.column());
        gate.keys(feed.keys()).changes(feed);
      }
      return new ColumnGate<>(gate.build(), type, schema, target, column.qualified());
    } catch (GateException e) {
      throw new NotGated(String.valueOf(e.getMessage()));
    }
  }

  private PostgresFeed.Builder feedBuilder() {
    BloomgateProperties.Feed feed = settings.feed();
    PostgresFeed.Builder builder = PostgresFeed.builder(login.url(), login.properties());
    if (settings.lease() != null) {
      builder.lease(settings.lease());
    }
    if (feed.alwaysFence()) {
      builder.alwaysFence();
    }
    if (feed.publication() != null) {
      builder.publication(feed.publication());
    }
    return builder;
  }
}
