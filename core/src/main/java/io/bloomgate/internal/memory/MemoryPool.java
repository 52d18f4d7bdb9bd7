package io.bloomgate.internal.memory;

/**
 * A number of bytes, which their users reserve before they allocate them. Thread-safe.
 *
 * <p>No reservation may grow beyond what it leaves free. So the first takes at most half of the
 * pool, the next half of the rest, and a few that are stuck cannot starve the others.
 */
public final class MemoryPool {
  private final long limit;
  private long free;

  public MemoryPool(long bytes) {
    this.limit = bytes;
    this.free = bytes;
  }

  public synchronized long free() {
    return free;
  }

  /** Returns an empty reservation, for a user that fails without the memory. */
  public Reservation needed() {
    return new Reservation(0);
  }

  /** As {@link #needed}, for a user that can do without. Those leave a quarter of the pool free. */
  public Reservation optional() {
    return new Reservation(limit / 4);
  }

  /** The bytes of one user. No method allocates. */
  public final class Reservation {
    private final long leftToOthers;
    private long held;

    private Reservation(long leftToOthers) {
      this.leftToOthers = leftToOthers;
    }

    /** Returns false, and takes nothing, if the bytes cannot be had. */
    public boolean tryGrow(long bytes) {
      synchronized (MemoryPool.this) {
        if (free - bytes < Math.max(leftToOthers, held + bytes)) {
          return false;
        }
        free -= bytes;
        held += bytes;
        return true;
      }
    }

    /** Gives back that many bytes, or all if it holds fewer. */
    public void shrink(long bytes) {
      synchronized (MemoryPool.this) {
        long returned = Math.min(bytes, held);
        held -= returned;
        free += returned;
      }
    }

    /** Gives back everything. The reservation can grow again afterwards. */
    public void release() {
      shrink(Long.MAX_VALUE);
    }
  }
}
