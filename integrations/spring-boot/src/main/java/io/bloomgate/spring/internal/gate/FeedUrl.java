package io.bloomgate.spring.internal.gate;

import io.bloomgate.postgres.internal.server.Pooler;

/** The feed knows nothing of Spring's properties, so its advice is completed here. */
public final class FeedUrl {
  private FeedUrl() {}

  /** Names the property, if the reason is that the feed's URL leads to a pooler. */
  public static String addTo(String reason) {
    return reason.replace(Pooler.ADVICE, Pooler.ADVICE + " in bloomgate.feed.url");
  }
}
