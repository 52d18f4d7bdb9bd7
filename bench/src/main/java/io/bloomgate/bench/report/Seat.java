package io.bloomgate.bench.report;

import static java.util.Objects.requireNonNull;

import io.bloomgate.bench.contender.Finder;
import io.bloomgate.bench.contender.Opener;
import io.bloomgate.bench.contender.Settings;
import io.bloomgate.bench.data.LookupSource;
import io.bloomgate.bench.data.Lookups;
import io.bloomgate.bench.experiment.LookupLoop;
import io.bloomgate.bench.experiment.Pace;
import io.bloomgate.bench.experiment.PageCacheGuard;
import io.bloomgate.bench.harness.Parallel;
import io.bloomgate.bench.harness.WarmUp;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** One open contender, in the JVM that it has to itself. */
final class Seat {
  private final Finder db;
  private final LookupSource source;
  private final PageCacheGuard guard;
  private final int threads;
  private final Parallel helpers;
  private @Nullable LookupLoop loop;

  Seat(Opener opener, Settings settings, LookupSource source, int threads) throws RocksDBException {
    this.db = opener.open(settings);
    this.source = source;
    this.guard = new PageCacheGuard(opener::fillPageCache);
    this.threads = threads;
    this.helpers = new Parallel(Math.max(1, threads - 1));
  }

  /** Switches to a generated stream, and returns its length. */
  int use(double absentShare) {
    return use(source.make(absentShare));
  }

  /** Switches to {@code lookups}, and returns their number. */
  int use(Lookups lookups) {
    loop = new LookupLoop(db, lookups);
    // Moves the new keys now, in their order, rather than in the middle of a turn.
    System.gc();
    return lookups.size();
  }

  /** Runs until the JIT has settled, and returns how many turns that took. */
  int warmUp(Pace pace) throws Exception {
    WarmUp warmUp = new WarmUp(pace.rounds().warmUps());
    int turns = 0;
    for (; !warmUp.isOver(); turns++) {
      requireNonNull(loop).time(helpers, threads, pace.turn());
      warmUp.endRound();
    }
    return turns;
  }

  double time(Duration turn) throws Exception {
    return guard.run(() -> requireNonNull(loop).time(helpers, threads, turn));
  }

  Histogram latencies(Duration turn) throws Exception {
    return guard.run(() -> requireNonNull(loop).latencies(turn));
  }

  int turnsFromDisk() {
    return guard.turnsFromDisk();
  }

  long frontFilterBytes() {
    return db.frontFilterBytes();
  }

  List<Report.Segment> segments() {
    return db.segments().stream().map(Report.Segment::of).toList();
  }
}
