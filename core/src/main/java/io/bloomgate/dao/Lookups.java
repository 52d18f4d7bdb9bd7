package io.bloomgate.dao;

import io.bloomgate.Codec;
import io.bloomgate.dao.Gate.Loader;
import io.bloomgate.internal.Segment;
import io.bloomgate.internal.Segments;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides which keys need the backend, and counts what it then says. */
final class Lookups<K> {

  private final KeyEncoder<K> encoder;
  private final Segments segments;

  private final Transactions transactions;
  private final Audit audit;
  private final @Nullable FeedLink<K> feed;
  private final boolean shadow;
  private final boolean plainInt64;
  private final BooleanSupplier waitingFence;
  private final BooleanSupplier instantFence;

  /** Why a key goes to the backend. */
  private enum Reason {
    /** The segments let it through. */
    ADMITTED,
    /** Something besides the segments doubts the filter. */
    UNJUDGED,
    /** The filter lacks it, but the feed's fence declined. */
    DECLINED,
    /** As unjudged, but found out only after the segments had counted the lookup. */
    OVERTAKEN,
    /** The audit picked it. */
    SAMPLED,
    /** It would have been skipped, and has been counted as that. */
    SHADOWED
  }

  Lookups(
      KeyEncoder<K> encoder,
      Segments segments,
      Transactions transactions,
      Audit audit,
      @Nullable FeedLink<K> feed,
      boolean shadow) {
    this.encoder = encoder;
    this.segments = segments;

    this.transactions = transactions;
    this.audit = audit;
    this.feed = feed;
    this.shadow = shadow;
    this.plainInt64 = encoder.codec().equals(Codec.int64()) && encoder.normalizer() == null;
    this.waitingFence = () -> feed == null || feed.fence(true);
    this.instantFence = () -> feed == null || feed.fence(false);
  }

  /** Returns null if the key is surely absent. */
  @Nullable Query admit(@Nullable K key, boolean mayWait) {
    return admit(key, mayWait ? waitingFence : instantFence);
  }

  private @Nullable Query admit(@Nullable K key, BooleanSupplier fence) {
    long hash;
    if (plainInt64 && key instanceof Long number) {
      // Allocating the codec's array would take as long as the rest of a skipped lookup.
      hash = segments.hash(number ^ Long.MIN_VALUE);
    } else {
      byte[] bytes = encoder.tryEncode(key);
      if (bytes == null) {
        return new Query(0, Reason.UNJUDGED, null);
      }
      hash = segments.hash(bytes);
    }
    if (feed != null || audit.isArmed()) {
      return admitWithCare(hash, fence);
    }
    return judge(hash, true);
  }

  private @Nullable Query admitWithCare(long hash, BooleanSupplier fence) {
    if (segments.mightContain(hash)) {
      return judge(hash, feed == null);
    }

    if (!fence.getAsBoolean()) {
      return new Query(hash, Reason.DECLINED, null);
    }
    // An older snapshot may rightly see keys that the filter lacks.
    if (transactions.version() >= segments.version() && audit.picks()) {
      return new Query(hash, Reason.SAMPLED, null);
    }
    return judge(hash, true);
  }

  private @Nullable Query judge(long hash, boolean fenced) {
    Segment segment = segments.admit(hash, transactions.version());
    if (segment != null) {
      return new Query(hash, Reason.ADMITTED, segment);
    }
    if (!fenced) {
      return new Query(hash, Reason.OVERTAKEN, null);
    }
    return shadow ? new Query(hash, Reason.SHADOWED, null) : null;
  }

  /** Returns whether the filter lacks the key, without counting a lookup or asking a feed. */
  boolean seemsAbsent(@Nullable K key) {
    byte[] bytes = encoder.tryEncode(key);
    return bytes != null && lacks(segments.hash(bytes));
  }

  private boolean lacks(long hash) {
    return !segments.mightContain(hash);
  }

  /** As {@link #admit}, for a key that goes to the backend whatever the filter says. */
  Query admitUnskipped(@Nullable K key) {
    if (seemsAbsent(key)) {
      return new Query(0, Reason.UNJUDGED, null);
    }
    Query query = admit(key, false);
    return query != null ? query : new Query(0, Reason.OVERTAKEN, null);
  }

  Batch admitAll(Iterable<? extends K> keys, boolean mayWait) {
    Batch batch = new Batch(mayWait);
    for (K key : keys) {
      Query query = admit(key, batch);
      if (query != null) {
        batch.keys.add(key);
        batch.queries.add(query);
      }
    }
    return batch;
  }

  Batch admitAllUnskipped(Iterable<? extends K> keys) {
    Batch batch = new Batch(false);
    for (K key : keys) {
      batch.keys.add(key);
      batch.queries.add(admitUnskipped(key));
    }
    return batch;
  }

  /** One key on its way to the backend. */
  final class Query {
    final long hash;
    private final Reason reason;
    private final @Nullable Segment segment;
    private final long startVersion;
    private final long startNanos;

    private Query(long hash, Reason reason, @Nullable Segment segment) {
      this.hash = hash;
      this.reason = reason;
      this.segment = segment;
      this.startVersion = isCheck() ? segments.version() : 0;
      this.startNanos = isCheck() || isDeclined() ? System.nanoTime() : 0;
    }

    private boolean isCheck() {
      return reason == Reason.SAMPLED || reason == Reason.SHADOWED;
    }

    private boolean isDeclined() {
      return reason == Reason.DECLINED;
    }

    boolean mayUseCache() {
      return reason == Reason.ADMITTED && transactions.current() == null;
    }

    <V extends @Nullable Object, X extends Exception> V load(
        K userKey, Loader<? super K, V, X> loader, Predicate<? super V> isPresent) throws X {
      V value = loader.load(userKey);
      answered(isPresent.test(value), false);
      return value;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the outcome from the stage.
    <V extends @Nullable Object> void countWhenDone(
        CompletionStage<V> stage, Predicate<? super V> isPresent) {
      stage.thenAccept(value -> count(isPresent.test(value), false, true, instantFence));
    }

    void answered(boolean found, boolean cached) {
      count(found, cached, true, waitingFence);
    }

    private void count(boolean found, boolean cached, boolean timed, BooleanSupplier fence) {
      if (segment != null) {
        segments.answered(segment, found, cached);
      } else if (reason == Reason.UNJUDGED || reason == Reason.SAMPLED || isDeclined()) {
        segments.passedThrough();
      }
      if (timed && isDeclined() && feed != null) {
        feed.backendTook(System.nanoTime() - startNanos);
      }
      if (isCheck()) {
        audit.checked(timed ? System.nanoTime() - startNanos : 0);
        // A write that raced with the lookup is in the filter by now, unless that was replaced.
        if (found && fence.getAsBoolean() && lacks(hash) && segments.version() == startVersion) {
          audit.mismatch();
        }
      }
    }
  }

  /** The keys of one call that need the backend. As a fence, it asks the feed once for them all. */
  final class Batch implements BooleanSupplier {
    /** The backend's to keep or change. */
    final List<K> keys = new ArrayList<>();

    final List<Query> queries = new ArrayList<>();
    private final BooleanSupplier fence;
    private boolean asked;
    private boolean fenced;

    private Batch(boolean mayWait) {
      fence = mayWait ? waitingFence : instantFence;
    }

    @Override
    public boolean getAsBoolean() {
      if (!asked) {
        asked = true;
        fenced = fence.getAsBoolean();
      }
      return fenced;
    }

    /** Counts the keys as passed through, where the backend's answer cannot be read. */
    void unanswered() {
      queries.forEach(query -> segments.passedThrough());
    }

    /** Counts the answers, given the keys that the backend had. */
    void answered(Iterable<? extends K> found) {
      LongSet hashes = new LongSet();
      for (K key : found) {
        byte[] bytes = encoder.tryEncode(key);
        if (bytes != null) {
          hashes.add(segments.hash(bytes));
        }
      }
      // The call's time is counted once, and only if no key needed the call.
      boolean timed = queries.stream().allMatch(query -> query.isCheck() || query.isDeclined());
      for (Query query : queries) {
        query.count(hashes.contains(query.hash), false, timed, fence);
        timed = false;
      }
    }
  }
}
