package io.bloomgate.store.internal;

import io.bloomgate.store.StoreException;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreLog;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.expiry.ExpiryRecord;
import io.bloomgate.store.internal.expiry.ExpiryRecord.Writes;
import io.bloomgate.store.internal.expiry.StoreClock;
import io.bloomgate.store.internal.expiry.StoredValues;
import io.bloomgate.store.internal.rocks.Durability;
import io.bloomgate.store.internal.rocks.ReadView;
import io.bloomgate.store.internal.rocks.RocksCursor;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Those of a store's column families whose entries expire: finds them when it opens, turns expiry
 * on, and stops them. A family expires if it has generations. Only the reads are thread-safe; the
 * rest runs under the monitor of {@link ColumnFamilies}.
 */
final class ExpiringFamilies {
  final StoreClock clock;
  private final ColumnFamilies families;
  private final StoreSettings settings;

  /** The names in the settings that no column family has had so far. */
  private final Set<String> unused;

  private final List<ExpiringFamily> all = new CopyOnWriteArrayList<>();

  ExpiringFamilies(ColumnFamilies families, StoreSettings settings) {
    this.families = families;
    this.settings = settings;
    this.unused = new TreeSet<>(settings.expiryMillis().keySet());
    this.clock = new StoreClock(settings.clock());
  }

  List<ExpiringFamily> all() {
    return all;
  }

  /** Returns the column family as its users see it. */
  StoreFamily viewOf(GatedFamily base) {
    for (ExpiringFamily family : all) {
      if (family.base() == base) {
        return family;
      }
    }
    return base;
  }

  /** Takes in the column families that the store has opened with, generations aside. */
  void open(List<GatedFamily> bases) {
    bases.forEach(base -> unused.remove(base.backend.name()));
    // First all that can be refused, and every stored time.
    List<GatedFamily> toStart =
        bases.stream().filter(base -> !resume(base) && isToExpire(base)).toList();
    if (settings.readOnly()) {
      return;
    }
    all.forEach(this::start);
    toStart.forEach(this::turnOn);
  }

  /** Takes in a column family that has just been created. */
  void created(GatedFamily base) {
    unused.remove(base.backend.name());
    if (isToExpire(base)) {
      turnOn(base);
    }
  }

  /** Returns false if the family has no generations. */
  private boolean resume(GatedFamily base) {
    String name = base.backend.name();
    SortedMap<Long, GatedFamily> stored = families.generationsOf(name);
    if (stored.isEmpty()) {
      return false;
    }
    if (hasMoreThanRecord(base)) {
      throw refused(base, "another program has written entries to it that have no deadlines");
    }
    byte[] bytes = base.backend.get(ReadView.LATEST, ExpiryRecord.key());
    ExpiryRecord record = bytes == null ? null : ExpiryRecord.decode(bytes, name);
    Long duration = settings.expiryMillis().get(name);
    if (record != null) {
      clock.advanceTo(record.time());
      duration = duration != null ? duration : record.durationMillis();
    } else if (duration == null) {
      throw refused(base, "a crash has lost its duration, so give it with expireAfterWrite(...)");
    }
    ExpiringFamily family = new ExpiringFamily(families, base, clock, duration);
    Map<Long, Writes> known = record == null ? Map.of() : record.generations();
    stored.forEach(
        (number, part) -> {
          Writes writes = known.getOrDefault(number, Writes.NONE);
          family.log.add(new Generation(number, part, writes.isEmpty() ? writesIn(part) : writes));
        });
    all.add(family);
    return true;
  }

  /** Reads a generation that the record knows no writes of. Only a salvaged one can have some. */
  private Writes writesIn(GatedFamily generation) {
    Writes writes = Writes.NONE;
    RocksCursor cursor = generation.backend.scan(ReadView.LATEST, null, null, null);
    try {
      while (cursor.next()) {
        writes = writes.and(clock.last(), StoredValues.deadline(cursor.value()));
      }
      return writes;
    } finally {
      cursor.release();
    }
  }

  /**
   * Returns whether the settings turn expiry on for the family, and refuses that if they must not.
   */
  private boolean isToExpire(GatedFamily base) {
    if (!settings.expiryMillis().containsKey(base.backend.name())) {
      return false;
    }
    if (base.backend.outermostKey(null, null, true) != null) {
      throw refused(
          base,
          "its entries were written without it; copy them to a new column family that has it");
    }
    if (settings.readOnly()) {
      throw refused(base, "it was stored without it, and the store is open read-only");
    }
    return true;
  }

  private static boolean hasMoreThanRecord(GatedFamily base) {
    for (boolean lowest : new boolean[] {true, false}) {
      byte[] key = base.backend.outermostKey(null, null, lowest);
      if (key != null && !Arrays.equals(key, ExpiryRecord.key())) {
        return true;
      }
    }
    return false;
  }

  private void turnOn(GatedFamily base) {
    long duration = settings.expiryMillis().getOrDefault(base.backend.name(), 1L);
    ExpiringFamily family = new ExpiringFamily(families, base, clock, duration);
    family.log.add(family.turnover.create(1, false));
    all.add(family);
    start(family);
  }

  /** Stores the duration, which may be new. */
  private void start(ExpiringFamily family) {
    clock.now();
    family.log.store(Durability.SYNCED);
    family.turnover.start();
  }

  private static StoreException refused(GatedFamily base, String why) {
    return StoreErrors.refused(
        "Column family \"" + base.backend.name() + "\" cannot have expireAfterWrite: " + why);
  }

  /** Forgets a column family that is being dropped. */
  void remove(GatedFamily base) {
    if (viewOf(base) instanceof ExpiringFamily family) {
      family.turnover.stop();
      all.remove(family);
    }
  }

  /**
   * Stores the time, so that what has been seen to expire stays so even if the clock steps back.
   */
  void stop() {
    if (!unused.isEmpty()) {
      StoreLog.LOG.log(
          Level.WARNING,
          "expireAfterWrite names "
              + unused
              + ", but "
              + settings.path()
              + " has no such column family");
    }
    for (ExpiringFamily family : all) {
      // An open that is read-only or refused has started none, and must not store its duration.
      boolean wasStarted = family.turnover.isRunning();
      family.turnover.stop();
      try {
        if (wasStarted) {
          family.log.store(Durability.LOGGED);
        }
      } catch (StoreException e) {
        StoreLog.LOG.log(Level.DEBUG, "Cannot store the time in " + settings.path(), e);
      }
    }
  }
}
