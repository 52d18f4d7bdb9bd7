package io.bloomgate.internal.memory;

/**
 * By default, all stores and gates of a JVM together take at most half its heap, in three parts.
 */
public final class HeapShares {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** The bytes for filters. */
  public static final long FILTERS = HEAP / 4;

  /** The bytes for value caches. */
  public static final long CACHES = HEAP / 8;

  /** The memory for what is held only for a while: pending keys, and the buffers of rebuilds. */
  public static final MemoryPool WORKSPACE = new MemoryPool(HEAP / 8);

  private HeapShares() {}
}
