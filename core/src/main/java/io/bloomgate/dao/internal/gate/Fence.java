package io.bloomgate.dao.internal.gate;

import org.jspecify.annotations.Nullable;

/** A way to ask a change feed whether the filter may say "absent" to a lookup that has begun. */
public abstract class Fence {
  /** For a lookup that may block until the feed has caught up. */
  public static final Fence WAITING = of(true);

  /** For an asynchronous lookup, which must not block. */
  public static final Fence INSTANT = of(false);

  private Fence() {}

  abstract boolean confirms(FeedListener<?> feed);

  private static Fence of(boolean mayWait) {
    return new Fence() {
      @Override
      boolean confirms(FeedListener<?> feed) {
        return feed.fence(mayWait);
      }
    };
  }

  /** Returns a fence for all the keys of one batch, which asks the feed only the first time. */
  Fence once() {
    return new Fence() {
      private @Nullable Boolean answer;

      @Override
      boolean confirms(FeedListener<?> feed) {
        if (answer == null) {
          answer = Fence.this.confirms(feed);
        }
        return answer;
      }
    };
  }
}
