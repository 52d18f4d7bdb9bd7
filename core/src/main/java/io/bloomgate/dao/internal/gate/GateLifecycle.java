package io.bloomgate.dao.internal.gate;

import io.bloomgate.dao.ChangeFeed;
import io.bloomgate.dao.Checks;
import io.bloomgate.dao.GateException;
import io.bloomgate.internal.Segments;
import io.bloomgate.internal.segment.KeySource;
import io.bloomgate.internal.upkeep.GateConfig;
import io.bloomgate.internal.upkeep.KeptKeys;
import io.bloomgate.internal.upkeep.UpkeepEnvironment;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Puts the parts of one gate together, starts them, waits for them and closes them. */
public final class GateLifecycle<K> {
  private final GateSettings<K> settings;
  private final Segments segments;
  private final ValueCache cache;
  private final Backend<K> backend;
  private final ScanRunner<K> scans;
  private final @Nullable FeedListener<K> feed;
  private final SpotCheck spotCheck;
  private final UnknownKeys unknownKeys;
  private final WritePath<K> writes;
  private final LookupPath<K> lookups;
  private final AtomicBoolean closed = new AtomicBoolean();

  public GateLifecycle(
      GateSettings<K> settings, KeyEncoder<K> encoder, UpkeepEnvironment environment) {
    String name = settings.name();
    this.settings = settings;
    this.segments =
        Segments.create(
            new GateConfig(
                name,
                (from, to, sink) -> scan(sink),
                GateConfig.NEVER_SPLIT,
                settings.rate(),
                settings.budget()),
            environment);
    PendingKeys pending = new PendingKeys(settings.transactionKeyLimit());
    this.cache = new ValueCache(settings.cacheBytes(), segments.kept());
    this.backend = settings.backend().create(encoder, segments, cache, environment.executor());
    this.scans = new ScanRunner<>(name, backend, encoder, segments, pending);
    this.feed =
        settings.feed() == null
            ? null
            : new FeedListener<>(name, encoder, segments, this::rebuildMayDropKeys);
    int checksPerSecond = feed == null ? settings.checksPerSecond() : 0;
    this.spotCheck = new SpotCheck(name, segments, cache, checksPerSecond, settings.shadow());
    this.unknownKeys =
        new UnknownKeys(
            segments,
            feed,
            afterRound ->
                new TransactionWait(
                    name,
                    backend,
                    segments,
                    cache,
                    environment.executor(),
                    closed::get,
                    afterRound));
    this.writes =
        new WritePath<>(settings, encoder, segments, pending, cache, unknownKeys, backend);
    this.lookups =
        new LookupPath<>(encoder, segments, writes.marks(), spotCheck, feed, settings.shadow());
  }

  public LookupPath<K> lookups() {
    return lookups;
  }

  public WritePath<K> writes() {
    return writes;
  }

  public Segments segments() {
    return segments;
  }

  public ValueCache cache() {
    return cache;
  }

  public Checks checks() {
    return spotCheck.checks();
  }

  /** Starts the first scan, or the feed that will. Closes the gate if that fails. */
  public void start() {
    if (settings.shadow()) {
      cache.beginBypass();
    }
    try {
      backend.refuseIfUnsafe();
      ChangeFeed<K> changes = settings.feed();
      if (feed == null || changes == null) {
        segments.start();
      } else {
        feed.subscribe(changes);
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Returns whether a key that a scan no longer sees may leave the filter. An open transaction can
   * still see it, so the gate must know of them all, from their marks or from the backend.
   */
  private boolean rebuildMayDropKeys() {
    return settings.autoCommit() || backend.listsOldSnapshots();
  }

  /**
   * The key source of the gate's segment. Where keys may not leave, the scanned keys join the kept
   * keys, which no rebuild replaces, and the segment's own filter stays empty.
   */
  private void scan(KeySource.Sink sink) throws Exception {
    if (feed != null) {
      feed.beforeScan();
    }
    KeptKeys kept = segments.kept();
    Runnable endAdmission = backend.admitScan();
    try (KeptKeys.Load forGood = kept.load()) {
      sink.restartClock();
      do {
        scans.run(
            sink::countKey,
            hash -> {
              if (rebuildMayDropKeys()) {
                return kept.mightContain(hash) || sink.acceptHash(hash);
              }
              forGood.add(hash);
              return !closed.get();
            });
      } while (!closed.get() && !forGood.finish());
    } finally {
      endAdmission.run();
    }
    if (!settings.autoCommit() && backend.listsOldSnapshots()) {
      backend.outlastOldSnapshots();
    }
    unknownKeys.scanned(rebuildMayDropKeys());
  }

  public void rescan() {
    cache.beginWriteToAll();
    spotCheck.startOver();
    cache.endWriteToAll();
  }

  public void await() {
    try {
      if (feed != null) {
        feed.await(Long.MAX_VALUE, true);
      }
      segments.await();
      scans.requireTrusted();
    } catch (ExecutionException e) {
      throw new GateException(
          settings.name() + ": the key scan failed: " + e.getCause(), e.getCause());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  public boolean await(Duration timeout) {
    long start = System.nanoTime();
    long nanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    try {
      return (feed == null || feed.await(nanos, false))
          && segments.await(Duration.ofNanos(nanos - (System.nanoTime() - start)));
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private GateException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new GateException(settings.name() + ": interrupted while waiting for the filter", cause);
  }

  public void close() {
    // This comes first, because a scan that sees the gate closed ends early, and is incomplete.
    segments.stopFiltering("the gate is closed");
    if (closed.compareAndSet(false, true)) {
      try {
        // Before the backend, so that upkeep does not take the end of its scan for a failure.
        segments.close();
      } finally {
        cache.close();
        writes.close();
        backend.close();
        scans.close();
        if (feed != null) {
          feed.close();
        }
      }
    }
  }
}
