package io.bloomgate.store.internal.saved;

import io.bloomgate.SegmentInfo;
import io.bloomgate.internal.prefix.OrderedFilters;
import io.bloomgate.store.internal.base.DatabaseFiles;
import io.bloomgate.store.internal.damage.DurableState;
import io.bloomgate.store.internal.rocks.FamilyStorage;
import io.bloomgate.store.internal.rocks.RocksFamily;
import io.bloomgate.store.internal.rocks.RocksHandle;
import io.bloomgate.store.internal.rocks.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Saves the filters of a running store, by the steps in the documentation of this package. Writers
 * and rebuilds go on meanwhile. Call within {@link RocksHandle#call}, on one thread at a time; only
 * {@link #add}, {@link #remove} and {@link #renewCoverage} may run beside another call.
 */
final class FilterSaver {
  /** No table of segments has this version. */
  private static final long NO_VERSION = -1;

  /** About what a segment takes in the file besides its bits. */
  private static final int SEGMENT_BYTES = 100;

  /** A column family that may filter. */
  private static final class Family {
    final FamilyStorage storage;
    final OrderedFilters filters;

    /** A version of the segments whose filters lack no key for a delete that is not flushed. */
    long flushedVersion;

    /** The version of the segments that are in the file. */
    long savedVersion;

    /** The tables and the size of the blob files at the last {@link FilterSaver#measure}. */
    Set<TableFile> tables = Set.of();

    long blobBytes;

    Family(FamilyStorage storage, OrderedFilters filters, long version) {
      this.storage = storage;
      this.filters = filters;
      this.flushedVersion = version;
      this.savedVersion = version;
    }

    /** Incomplete filters are not saved: a crash would read their tables and then scan them too. */
    boolean isComplete() {
      return filters.keys().describe(null).stream()
          .map(SegmentInfo::state)
          .noneMatch(
              state -> state == SegmentInfo.State.UNBUILT || state == SegmentInfo.State.SUSPENDED);
    }

    /** Returns a number that each rebuild raises, of keys or of prefixes. */
    long version() {
      return filters.keys().version();
    }

    /** Returns whether the filters may lack a key whose delete is in a memtable. */
    boolean needsFlush() {
      return version() != flushedVersion && storage.unflushedBytes() > 0;
    }
  }

  private final RocksHandle rocks;
  private final Path directory;
  private final SavePolicy policy;
  private final ManifestPrefix.Reader manifest;
  private final List<Family> families = new CopyOnWriteArrayList<>();

  /**
   * What the files in the directory say, or null if they are of no use after a crash. It is
   * changed, and the MANIFEST is read, only under the lock on this.
   */
  private volatile @Nullable Coverage coverage;

  FilterSaver(RocksHandle rocks, SavePolicy policy) {
    this.rocks = rocks;
    this.directory = rocks.directory();
    this.policy = policy;
    this.manifest = new ManifestPrefix.Reader(directory);
  }

  /** Takes in a family before its upkeep starts and before it is written to. */
  void add(RocksFamily family, OrderedFilters filters, boolean loaded) {
    FamilyStorage storage = new FamilyStorage(family);
    Family added = new Family(storage, filters, loaded ? filters.keys().version() : NO_VERSION);
    if (storage.unflushedBytes() > 0) {
      // RocksDB has kept a WAL that it replayed, and the filters may reflect the deletes in it.
      added.flushedVersion = NO_VERSION;
    }
    families.add(added);
  }

  void remove(RocksFamily dropped) {
    families.removeIf(family -> family.storage.family() == dropped);
  }

  /**
   * Carries the filters that were loaded over to the MANIFEST that the open has started, and
   * deletes what earlier saves have left.
   */
  synchronized void adopt(SavedFilters.Loaded loaded) throws IOException {
    Set<Long> tables = new HashSet<>();
    // A family that passes through is not among these, and so loses its coverage. Its compaction
    // filter could bring back a key that the saved filters lack.
    for (Family family : families) {
      family.storage.tables().forEach(table -> tables.add(table.number()));
    }
    tables.retainAll(loaded.coveredTables());
    if (loaded.name() != null) {
      policy.countSaved(cover(loaded.name(), tables));
    }
    Coverage.deleteOthers(directory, coverage);
    Files.deleteIfExists(CheckedFile.partialOf(directory.resolve(FilterFile.NAME)));
  }

  /**
   * Writes the coverage again if RocksDB has started a MANIFEST or stored its options since.
   * Returns the bytes written.
   */
  synchronized long renewCoverage() throws IOException {
    Coverage last = coverage;
    if (last == null
        || (last.since().number() == DatabaseFiles.numberOf(DatabaseFiles.manifest(directory))
            && last.since().opening().equals(DurableState.openingOf(directory)))) {
      return 0;
    }
    return cover(last.filters(), last.tables());
  }

  private long cover(FilterFile.Digest filters, Set<Long> tables) throws IOException {
    Coverage next = new Coverage(filters, manifest.read(), tables);
    long bytes = next.write(directory);
    coverage = next;
    return bytes;
  }

  /** Returns a number that changes with each rebuild. */
  long versions() {
    return families.stream().mapToLong(family -> family.version()).sum();
  }

  long unflushedBytes() {
    return families.stream().mapToLong(family -> family.storage.unflushedBytes()).sum();
  }

  /** Returns whether a save would flush. */
  boolean needsFlush() {
    return families.stream().anyMatch(Family::needsFlush);
  }

  /**
   * Tells the policy of the files that are new since the last call, and returns the sizes of the
   * families that can be saved. At the first call, the tables that are not covered count as new: no
   * save has been charged to them.
   */
  SavePolicy.Sizes measure() {
    Coverage last = coverage;
    Set<Long> covered = last == null ? Set.of() : last.tables();
    long stored = 0;
    long uncovered = 0;
    long filters = 0;
    boolean rebuilt = false;
    for (Family family : families) {
      boolean first = family.tables.isEmpty();
      Set<TableFile> tables = Set.copyOf(family.storage.tables());
      long all = 0;
      long changed = 0;
      for (TableFile table : tables) {
        boolean isCovered = covered.contains(table.number());
        all += table.bytes();
        changed += isCovered ? 0 : table.bytes();
        if (!family.tables.contains(table) && !(first && isCovered)) {
          policy.countWritten(table.bytes());
        }
      }
      long blobs = family.storage.blobBytes();
      // The catch-up reads no blobs, but a scan does.
      long changedBlobs = family.savedVersion == NO_VERSION ? blobs : 0;
      policy.countWritten(first ? changedBlobs : Math.max(0, blobs - family.blobBytes));
      family.tables = tables;
      family.blobBytes = blobs;
      if (family.isComplete()) {
        stored += all + blobs;
        uncovered += changed + changedBlobs;
        rebuilt |= family.version() != family.savedVersion;
        filters +=
            family.filters.stats().filterBytes()
                + (long) SEGMENT_BYTES * family.filters.describe().size()
                + (long) Long.BYTES * tables.size();
      }
    }
    return new SavePolicy.Sizes(stored, uncovered, rebuilt, filters);
  }

  /** Flushes every family that may filter. */
  void flush() {
    flush(families);
  }

  private void flush(List<Family> chosen) {
    List<Family> fixed = List.copyOf(chosen);
    long[] versions = fixed.stream().mapToLong(family -> family.version()).toArray();
    rocks.flushWithoutStall(
        fixed.stream()
            .filter(family -> family.storage.unflushedBytes() > 0)
            .map(family -> family.storage.family())
            .toList());
    for (int i = 0; i < versions.length; i++) {
      fixed.get(i).flushedVersion = versions[i];
    }
  }

  /** Saves the filters that are complete. Until this returns, the earlier save holds. */
  void save() throws IOException {
    List<Family> complete = families.stream().filter(Family::isComplete).toList();
    Map<Integer, OrderedFilters> filters = new LinkedHashMap<>();
    Map<Family, Long> versions = new LinkedHashMap<>();
    Map<Family, List<TableFile>> listed = new LinkedHashMap<>();
    for (Family family : complete) { // Step 1.
      listed.put(family, family.storage.tables());
      filters.put(family.storage.family().id(), family.filters);
      versions.put(family, family.version());
    }
    FilterFile.Header header = FilterFile.Header.ofRunningStore();
    try (CheckedFile file = FilterFile.replacement(directory)) {
      policy.countSaved(FilterFile.write(file, header, filters)); // Step 2.
      flush( // Step 3.
          complete.stream().filter(family -> family.version() != family.flushedVersion).toList());
      // A family that is being dropped may not have been flushed, and a crash can still keep it.
      listed.keySet().removeIf(family -> family.storage.family().isDropped());
      Set<Long> tables = new HashSet<>();
      listed.values().forEach(ofFamily -> ofFamily.forEach(table -> tables.add(table.number())));
      commit(file, header.digest(), tables); // Step 4.
      families.forEach(family -> family.savedVersion = versions.getOrDefault(family, NO_VERSION));
    } finally {
      synchronized (this) {
        Coverage.deleteOthers(directory, coverage);
      }
    }
  }

  private synchronized void commit(CheckedFile file, FilterFile.Digest name, Set<Long> tables)
      throws IOException {
    Coverage next = new Coverage(name, manifest.read(), tables);
    if (rocks.mayHideWrites()) {
      throw new IOException("a write has failed");
    }
    policy.countSaved(next.write(directory));
    file.commit();
    coverage = next;
  }
}
