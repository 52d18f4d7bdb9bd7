package io.bloomgate.store.internal;

import static java.util.Objects.requireNonNull;

import io.bloomgate.Codec;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.store.internal.base.StoreErrors;
import io.bloomgate.store.internal.base.StoreSettings;
import io.bloomgate.store.internal.expiry.GenerationName;
import io.bloomgate.store.internal.memory.StoreMemory;
import io.bloomgate.store.internal.open.DatabaseOpener;
import io.bloomgate.store.internal.rocks.DroppedFamilyException;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import io.bloomgate.store.internal.rocks.RocksSnapshot;
import io.bloomgate.store.internal.saved.Checkpoints;
import io.bloomgate.store.internal.saved.SavedFilters;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The column families of one store, as they are created and dropped. Thread-safe. Whoever holds
 * this object's monitor keeps them as they are.
 */
public final class ColumnFamilies {
  private final StoreSettings settings;
  private final DatabaseOpener opener;
  private final RocksHandle rocks;
  private final FamilyGates gates;
  private final StoreMemory memory;
  private final KeyLocks locks;
  private final ExpiringFamilies expiring;

  /** All of them, the generations of expiring ones included. */
  private final List<GatedFamily> families = new CopyOnWriteArrayList<>();

  ColumnFamilies(
      StoreSettings settings,
      DatabaseOpener opener,
      RocksHandle rocks,
      FamilyGates gates,
      StoreMemory memory,
      KeyLocks locks) {
    this.settings = settings;
    this.opener = opener;
    this.rocks = rocks;
    this.gates = gates;
    this.memory = memory;
    this.locks = locks;
    this.expiring = new ExpiringFamilies(this, settings);
  }

  /** Puts a gate in front of a column family that RocksDB has opened or created. */
  GatedFamily add(RocksFamily backend, SavedFilters.Loaded loaded, boolean isNew) {
    // Generations share a seed where they can, so that a lookup hashes its key once.
    Optional<Long> seed =
        Optional.ofNullable(GenerationName.parse(backend.name()))
            .map(name -> generationsOf(name.family()).lastEntry())
            .map(newest -> newest.getValue().segments().seed());
    GatedFamily family =
        new GatedFamily(rocks, backend, gates.start(backend, loaded, seed, isNew), memory, locks);
    families.add(family);
    return family;
  }

  /** Call once all that the store has opened with are added. */
  synchronized void openExpiring() {
    expiring.open(families.stream().filter(family -> generationOf(family) == null).toList());
    if (!rocks.isReadOnly()) {
      dropOrphans();
    }
  }

  synchronized void stopExpiring() {
    expiring.stop();
  }

  public List<String> names() {
    rocks.checkOpen();
    return families.stream()
        .filter(family -> generationOf(family) == null)
        .map(family -> family.backend().name())
        .toList();
  }

  private static @Nullable GenerationName generationOf(GatedFamily family) {
    return GenerationName.parse(family.backend().name());
  }

  /** Returns the generations of the family of that name, by their numbers. */
  NavigableMap<Long, GatedFamily> generationsOf(String name) {
    NavigableMap<Long, GatedFamily> generations = new TreeMap<>();
    for (GatedFamily family : families) {
      GenerationName generation = generationOf(family);
      if (generation != null && generation.family().equals(name)) {
        generations.put(generation.number(), family);
      }
    }
    return generations;
  }

  /** Returns the column family of that name, if the codec can read its values. */
  public StoreFamily get(String name, Codec<?> values) {
    GatedFamily base = named(name);
    base.backend().requireReadable(values);
    if (!settings.expiryMillis().containsKey(name)) {
      return expiring.viewOf(base);
    }
    // Another thread may have just created it, and not yet its first generation.
    synchronized (this) {
      return expiring.viewOf(base);
    }
  }

  private GatedFamily named(String name) {
    rocks.checkOpen();
    requireNonNull(name, "name is null");
    for (GatedFamily family : families) {
      if (family.backend().name().equals(name) && generationOf(family) == null) {
        return family;
      }
    }
    throw new IllegalArgumentException(
        "No column family is named \"" + name + "\"; there are " + names());
  }

  /** As {@link #get}, but creates the column family if need be. */
  public synchronized StoreFamily create(String name, Codec<?> values) {
    if (names().contains(requireNonNull(name, "name is null"))) {
      return get(name, values);
    }
    if (GenerationName.parse(name) != null) {
      throw StoreErrors.refused("The name \"" + name + "\" is kept for entries that expire");
    }
    GatedFamily created = createInRocksDb(name, values, false);
    try {
      expiring.created(created);
    } catch (RuntimeException | Error e) {
      // Left as it is, it would take writes that never expire.
      drop(name);
      throw e;
    }
    return expiring.viewOf(created);
  }

  /** With {@code mayHashKeys}, it gets a hashed memtable if the options allow for one. */
  synchronized GatedFamily createGeneration(
      GatedFamily base, GenerationName name, boolean mayHashKeys) {
    base.backend().requireWritable();
    boolean hashesKeys = mayHashKeys && base.backend().traits().prefixLength() == 0;
    return createInRocksDb(name.toString(), Codec.bytes(), hashesKeys);
  }

  private GatedFamily createInRocksDb(String name, Codec<?> values, boolean hashesKeys) {
    rocks.requireWritable();
    GatedFamily created =
        rocks.call(
            "create a column family in",
            () ->
                add(
                    opener.createFamily(rocks, name, values, hashesKeys),
                    new SavedFilters.Loaded(),
                    true));
    gates.saves().optionsChanged();
    return created;
  }

  /** An expiring family goes before its generations, so that a crash leaves all of it or none. */
  public synchronized void drop(String name) {
    GatedFamily base = named(name);
    if (name.equals(StoreSettings.DEFAULT_FAMILY)) {
      throw StoreErrors.refused("The default column family cannot be dropped");
    }
    rocks.requireWritable();
    expiring.remove(base);
    drop(base);
    dropOrphans();
  }

  /** Drops the generations of families that are gone. */
  private void dropOrphans() {
    List<String> names = names();
    for (GatedFamily family : families) {
      GenerationName generation = generationOf(family);
      if (generation != null && !names.contains(generation.family())) {
        drop(family);
      }
    }
  }

  /**
   * Waits for the calls on the column family, and removes it. Later calls on it, this one included,
   * throw a {@link DroppedFamilyException}. They do so even if RocksDB fails, in which case the
   * next open may have the family again.
   */
  synchronized void drop(GatedFamily family) {
    RocksFamily backend = family.backend();
    backend.requireWritable();
    backend.markDropped();
    families.remove(family);
    gates.saves().remove(backend);
    // Closed filters pass every lookup on to the guard, and their scans give it up at once.
    family.filters().close();
    try {
      rocks.dropFamily(backend);
    } finally {
      family.freeHeap();
      memory.remove(family.memtables());
      opener.forgetFamily(backend.name());
      gates.saves().optionsChanged();
    }
  }

  public StoreSnapshot snapshot() {
    return StoreSnapshot.take(expiring, this::snapshotOfRocksDb);
  }

  private RocksSnapshot snapshotOfRocksDb() {
    rocks.checkOpen();
    Map<RocksFamily, Long> versions = new HashMap<>();
    families.forEach(family -> versions.put(family.backend(), family.segments().version()));
    return rocks.snapshot(versions);
  }

  /**
   * No column family may be created meanwhile, as a turnover would. The copy would lack it, and so
   * lose a part of each later batch in its WAL.
   */
  public synchronized void checkpoint(Path target) {
    Checkpoints.create(rocks, filtersById(), target);
  }

  Map<Integer, OrderedFilters> filtersById() {
    Map<Integer, OrderedFilters> filters = new LinkedHashMap<>();
    families.forEach(family -> filters.put(family.id(), family.filters()));
    return filters;
  }
}
