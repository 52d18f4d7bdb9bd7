package io.bloomgate.bench.duel;

import com.google.common.util.concurrent.Uninterruptibles;
import io.bloomgate.bench.contender.Client;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.rocksdb.RocksDBException;

/** Times the gets of {@link Call#GET_MIX} while another thread puts new keys at a fixed rate. */
public record ReadsWhileWriting() implements Scenario {
  public static final int PUTS_A_SECOND = 50_000;

  @Override
  public Work work(Side side) throws Exception {
    Work reads = Call.GET_MIX.work(side);
    // The keys of lap 0 are those that the reader expects to be absent.
    Supplier<Entry> entries = Entry.fresh(side.data(), 1);
    Client<byte[]> writer = side.client();
    return operations -> {
      Work.Step read = reads.prepare(operations);
      return () -> {
        AtomicBoolean done = new AtomicBoolean();
        long start = System.nanoTime();
        Future<Long> writing =
            ForkJoinPool.commonPool().submit(() -> write(writer, entries, start, done));
        try {
          read.run();
        } finally {
          done.set(true);
          Uninterruptibles.getUninterruptibly(writing);
        }
      };
    };
  }

  /** Spins between puts, since a sleep lasts longer than the gap. Returns their number. */
  private static long write(
      Client<byte[]> client, Supplier<Entry> entries, long start, AtomicBoolean done)
      throws RocksDBException {
    long gap = TimeUnit.SECONDS.toNanos(1) / PUTS_A_SECOND;
    long puts = 0;
    while (!done.get()) {
      if (System.nanoTime() - start >= puts * gap) {
        Entry entry = entries.get();
        client.put(entry.key(), entry.value());
        puts++;
      } else {
        Thread.onSpinWait();
      }
    }
    return puts;
  }

  /** One reader, beside the writer. */
  @Override
  public boolean isForOneThread() {
    return true;
  }
}
