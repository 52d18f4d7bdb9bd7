package io.bloomgate.store.internal;

import io.bloomgate.PrefixShape;
import io.bloomgate.internal.generation.Generations;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.rocks.ChangedKeys;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import io.bloomgate.store.internal.rocks.StoredPrefixes;
import io.bloomgate.store.internal.saved.BackgroundSaves;
import io.bloomgate.store.internal.saved.CatchUp;
import io.bloomgate.store.internal.saved.SavedFilters;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;

/** Makes the filters of each column family, and enters them in the store's background work. */
record FamilyGates(
    StoreSettings settings,
    UpkeepEnvironment environment,
    RocksHandle rocks,
    CatchUp catchUp,
    BackgroundSaves saves) {

  OrderedFilters.Config config(RocksFamily backend) {
    boolean isGeneration = GenerationName.parse(backend.name()) != null;
    return new OrderedFilters.Config(
        new GateConfig(
            "Column family \"" + backend.name() + "\" of " + rocks.directory(),
            backend.keySource(),
            isGeneration ? Generations.SEGMENT_KEYS : settings.segmentKeys(),
            isGeneration ? Generations.RATE : GateConfig.LOCAL_RATE,
            settings.budget()),
        backend.traits().whyPassesThrough() == null ? new StoredPrefixes(backend) : null,
        environment);
  }

  /**
   * Returns the family's saved filters, or else ones that are yet to be built.
   *
   * @param seed that of the hash, if it is not to be a new one
   * @param isNew whether the family has just been created
   */
  OrderedFilters start(
      RocksFamily backend, SavedFilters.Loaded loaded, Optional<Long> seed, boolean isNew) {
    OrderedFilters saved = loaded.filters().get(backend.id());
    OrderedFilters filters =
        saved != null
            ? saved
            : OrderedFilters.create(config(backend), seed.orElseGet(environment::newSeed));
    if (saved != null && rocks.isReadOnly()) {
      filters.keepBoundaries();
    }
    if (isNew && GenerationName.parse(backend.name()) != null) {
      // Before the upkeep starts, which would scan it.
      filters.keys().presize(0);
    }
    String why = backend.traits().whyPassesThrough();
    if (why == null) {
      int extracted = backend.traits().prefixLength();
      if (extracted > 0 && extracted <= PrefixShape.MAX_LENGTH) {
        filters.suggest(List.of(PrefixShape.length(extracted)));
      }
      saves.add(backend, filters, saved != null);
      ChangedKeys missing =
          saved == null || loaded.isWhole()
              ? null
              : ChangedKeys.pin(rocks, backend, loaded.coveredTables());
      if (missing == null) {
        filters.start();
      } else {
        catchUp.add(filters, missing);
      }
    } else {
      filters.passThrough(why);
      StoreLog.LOG.log(Level.INFO, () -> config(backend).keys().name() + " passes through: " + why);
    }

    return filters;
  }
}
