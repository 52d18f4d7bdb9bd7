package io.bloomgate.spring;

import java.util.List;

class LeaseTest extends FeedContract {
  private static final int LEASE_MILLIS = 500;

  @Override
  List<String> mode() {
    return List.of("bloomgate.mode=lease", "bloomgate.lease=" + LEASE_MILLIS + "ms");
  }

  @Override
  void outlastStaleness() throws InterruptedException {
    Thread.sleep(LEASE_MILLIS);
  }
}
