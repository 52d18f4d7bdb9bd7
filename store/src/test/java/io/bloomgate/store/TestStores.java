package io.bloomgate.store;

import io.bloomgate.testing.TestEnvironment;
import java.nio.file.Path;

/** Where the tests get their builders from. */
final class TestStores {
  private TestStores() {}

  /** Returns a builder whose filters have the same seeds in each run, so that a failure replays. */
  static StoreBuilder builder(Path directory) {
    return KeyValueStore.builder(directory).environment(new TestEnvironment());
  }
}
