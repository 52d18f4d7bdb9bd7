package io.bloomgate.dao.internal.gate;

import io.bloomgate.Codec;
import io.bloomgate.dao.internal.gate.Lookup.Reason;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.Probe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which keys need the backend, and counts what it then says. A caller asks {@link #probe},
 * and unless the lookup is skipped asks the backend and reports to {@link #answered}.
 */
public final class LookupPath<K> {
  private final KeyEncoder<K> encoder;
  private final Segments segments;
  private final TransactionMarks marks;
  private final SpotCheck spotCheck;
  private final @Nullable FeedListener<K> feed;
  private final boolean shadow;
  private final boolean plainInt64;

  /**
   * The keys of one call that need the backend, each with its lookup.
   *
   * @param keys the backend's to keep or change
   */
  public record Batch<K>(List<K> keys, List<Lookup> lookups, Fence fence) {
    private Batch(Fence fence) {
      this(new ArrayList<>(), new ArrayList<>(), fence);
    }

    private void add(K key, Lookup lookup) {
      keys.add(key);
      lookups.add(lookup);
    }
  }

  LookupPath(
      KeyEncoder<K> encoder,
      Segments segments,
      TransactionMarks marks,
      SpotCheck spotCheck,
      @Nullable FeedListener<K> feed,
      boolean shadow) {
    this.encoder = encoder;
    this.segments = segments;
    this.marks = marks;
    this.spotCheck = spotCheck;
    this.feed = feed;
    this.shadow = shadow;
    this.plainInt64 = encoder.codec().equals(Codec.int64()) && encoder.normalizer() == null;
  }

  /** Decides whether the key can be answered as absent without the backend. */
  public Lookup probe(@Nullable K key, Fence fence) {
    // 1. Encode. Allocating the codec's array for a Long would take as long as all the rest.
    long hash;
    if (plainInt64 && key instanceof Long number) {
      hash = segments.hash(number ^ Long.MIN_VALUE);
    } else {
      byte[] bytes = encoder.tryEncode(key);
      if (bytes == null) {
        return toBackend(Reason.NOT_FILTERED, 0);
      }
      hash = segments.hash(bytes);
    }

    // 2. A feed must confirm an "absent", and now and then a sole writer checks one.
    if (feed != null || spotCheck.isArmed()) {
      Lookup unconfirmed = confirm(hash, fence);
      if (unconfirmed != null) {
        return unconfirmed;
      }
    }

    // 3. Ask the filter, which by now has every key that the feed was waiting for.
    Probe probe = segments.probe(hash, marks.version());
    if (probe != Probe.ABSENT) {
      return maybe(hash, probe);
    }
    return shadow ? toBackend(Reason.SHADOW, hash) : Lookup.SKIPPED;
  }

  /**
   * Returns null if the filter may have the last word, or else the lookup for the backend. This is
   * a method of its own so that the JIT can leave it out of a sole writer's {@link #probe}.
   */
  private @Nullable Lookup confirm(long hash, Fence fence) {
    if (segments.mightContain(hash)) {
      // Not worth a fence. But without one the key must go to the backend, even if a new
      // filter that lacks it comes into use at this very moment.
      Probe probe = segments.probe(hash, marks.version());
      return probe != Probe.ABSENT
          ? maybe(hash, probe)
          : toBackend(Reason.COUNTED_AS_SKIPPED, hash);
    }
    if (feed != null && !fence.confirms(feed)) {
      return toBackend(Reason.FENCE_DECLINED, hash);
    }
    // A transaction that is older than the filter may rightly see keys that it lacks.
    boolean check = marks.version() >= segments.version() && spotCheck.picks();
    return check ? toBackend(Reason.SPOT_CHECK, hash) : null;
  }

  private static Lookup maybe(long hash, Probe probe) {
    return new Lookup(Reason.MAYBE, hash, probe, 0, 0);
  }

  private Lookup toBackend(Reason reason, long hash) {
    long startNanos = reason.isTimed() ? System.nanoTime() : 0;
    return new Lookup(reason, hash, Probe.ABSENT, segments.version(), startNanos);
  }

  /** As {@link #probe} for each key, with one question to the feed for them all. */
  public Batch<K> probeAll(Iterable<? extends K> keys, Fence fence) {
    Batch<K> batch = new Batch<>(fence);
    Fence shared = fence.once();
    for (K key : keys) {
      Lookup lookup = probe(key, shared);
      if (lookup != Lookup.SKIPPED) {
        batch.add(key, lookup);
      }
    }
    return batch;
  }

  /** As {@link #probe}, for a key that goes to the backend whatever the filter says. */
  public Lookup probeWithoutSkipping(@Nullable K key) {
    if (seemsAbsent(key)) {
      return toBackend(Reason.NOT_FILTERED, 0);
    }
    Lookup lookup = probe(key, Fence.INSTANT);
    return lookup == Lookup.SKIPPED ? toBackend(Reason.COUNTED_AS_SKIPPED, 0) : lookup;
  }

  public Batch<K> probeAllWithoutSkipping(Iterable<? extends K> keys) {
    Batch<K> batch = new Batch<>(Fence.INSTANT);
    keys.forEach(key -> batch.add(key, probeWithoutSkipping(key)));
    return batch;
  }

  /** Returns whether the filter lacks the key, without counting a lookup or asking a feed. */
  public boolean seemsAbsent(@Nullable K key) {
    byte[] bytes = encoder.tryEncode(key);
    return bytes != null && !segments.mightContain(segments.hash(bytes));
  }

  /** Returns whether the cache may answer in the backend's place. */
  public boolean mayUseCache(Lookup lookup) {
    return lookup.reason == Reason.MAYBE && marks.current() == null;
  }

  /** Counts the backend's answer. */
  public void answered(Lookup lookup, boolean found) {
    count(lookup, found, true, Fence.WAITING);
  }

  /** Counts the cache's answer, to a lookup that {@link #mayUseCache}. */
  public void answeredByCache(Lookup lookup, boolean found) {
    segments.answered(lookup.probe, found, true);
  }

  /** Counts the backend's answer when it comes. */
  @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the stage.
  public <V extends @Nullable Object> void answeredLater(
      Lookup lookup, CompletionStage<V> stage, Predicate<? super V> isPresent) {
    stage.thenAccept(value -> count(lookup, isPresent.test(value), true, Fence.INSTANT));
  }

  /** Counts the answers to a batch, given the keys that the backend had. */
  public void answered(Batch<K> batch, Collection<? extends K> found) {
    long[] foundHashes =
        found.stream()
            .map(encoder::tryEncode)
            .filter(Objects::nonNull)
            .mapToLong(segments::hash)
            .sorted()
            .toArray();
    // The time of the call is counted once, and only if no key would have needed the call anyway.
    boolean timed = batch.lookups.stream().allMatch(lookup -> lookup.reason.isTimed());
    for (Lookup lookup : batch.lookups) {
      count(lookup, Arrays.binarySearch(foundHashes, lookup.hash()) >= 0, timed, batch.fence);
      timed = false;
    }
  }

  /** Counts the keys of a batch as passed through, where the backend's answer cannot be read. */
  public void unanswered(Batch<K> batch) {
    batch.lookups.forEach(lookup -> segments.passedThrough());
  }

  private void count(Lookup lookup, boolean found, boolean countTime, Fence fence) {
    switch (lookup.reason) {
      case MAYBE -> segments.answered(lookup.probe, found, false);
      case NOT_FILTERED, FENCE_DECLINED, SPOT_CHECK -> segments.passedThrough();
      case SKIPPED, COUNTED_AS_SKIPPED, SHADOW -> {}
    }
    if (!lookup.reason.isTimed()) {
      return;
    }
    long nanos = countTime ? System.nanoTime() - lookup.startNanos : 0;
    if (countTime && !found) {
      segments.lookupTook(nanos);
    }
    if (lookup.reason.isCheck()) {
      spotCheck.checked(nanos);
      if (found && filterStillLacks(lookup, fence)) {
        spotCheck.mismatch();
      }
    } else if (countTime && feed != null) {
      feed.backendTook(nanos);
    }
  }

  /**
   * Tells a key that the gate never heard of from one that was written during the lookup. The
   * latter is in the filter by now, unless the filter has been replaced, in which case nothing is
   * proved.
   */
  private boolean filterStillLacks(Lookup lookup, Fence fence) {
    return (feed == null || fence.confirms(feed))
        && !segments.mightContain(lookup.hash())
        && segments.version() == lookup.startVersion;
  }
}
