package io.bloomgate.spring.internal;

import io.bloomgate.dao.Gate;
import io.bloomgate.dao.GateBuilder;
import io.bloomgate.dao.GateException;
import io.bloomgate.postgres.PostgresFeed;
import io.bloomgate.spring.BloomgateProperties;
import io.bloomgate.spring.BloomgateProperties.Mode;
import io.bloomgate.spring.internal.gate.ColumnGate;
import io.bloomgate.spring.internal.gate.DatabaseQueries;
import io.bloomgate.spring.internal.gate.FeedUrl;
import io.bloomgate.spring.internal.gate.KeyMapping;
import io.bloomgate.spring.internal.repository.MappedColumn;
import io.bloomgate.spring.internal.repository.NotGated;
import io.bloomgate.spring.internal.sql.TableColumn;

/** Builds the gate of a column as the properties say. */
final class GateFactory {
  private final BloomgateProperties settings;
  private final DatabaseQueries database;
  private final DirectLogin login;

  GateFactory(BloomgateProperties settings, DatabaseQueries database, DirectLogin login) {
    this.settings = settings;
    this.database = database;
    this.login = login;
  }

  <K> ColumnGate<K> build(String name, String schema, MappedColumn column, KeyMapping<K> type)
      throws NotGated {
    TableColumn target = column.target();
    // The gate need not look for transactions itself. A watched connection keeps each write open
    // until its transaction ends, and lookups in a snapshot never reach the gate.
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
        gate.keys(type.scan().of(database.source, target.table(), target.column()).inSchema(schema))
            .soleWriter();
      } else {
        PostgresFeed<K> feed =
            type.feed().of(feedBuilder().inSchema(schema), target.table(), target.column());
        gate.keys(feed.keys()).changes(feed);
      }
      return new ColumnGate<>(gate.build(), type, schema, target, column.qualified());
    } catch (GateException e) {
      throw new NotGated(FeedUrl.addTo(String.valueOf(e.getMessage())));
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
