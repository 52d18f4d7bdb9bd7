package io.bloomgate.spring;

import java.util.List;

class StrictTest extends FeedContract {
  @Override
  List<String> mode() {
    return List.of("bloomgate.mode=strict", "bloomgate.feed.always-fence=true");
  }

  @Override
  void outlastStaleness() {}
}
