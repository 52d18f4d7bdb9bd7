package io.bloomgate.dao;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Codec;
import io.bloomgate.testing.Eventually;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class RedeploymentTest {
  /** An application that runs on a thread of its container. */
  public static final class Application implements Runnable {
    @Override
    public void run() {
      try (Gate<Long> gate =
          Gate.builder(Codec.int64())
              .keys(sink -> {})
              .soleWriter()
              .autoCommit()
              .failedWritesEndWithin(Duration.ofHours(1))
              .build()) {
        gate.awaitFilters();
        try (Transaction unused = gate.transaction()) {
          gate.write(1L, () -> "done");
          gate.get(2L, key -> null);
        }
        assertThat(gate.write(3L, () -> CompletableFuture.failedFuture(new TimeoutException())))
            .isCompletedExceptionally();
        Transaction closedElsewhere = gate.transaction();
        CompletableFuture.runAsync(closedElsewhere::close, task -> new Thread(task).start()).join();
      }
    }
  }

  private static WeakReference<ClassLoader> deploy() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Class<?> application = loader.loadClass(Application.class.getName());
      ((Runnable) application.getConstructor().newInstance()).run();
      return new WeakReference<>(loader);
    }
  }

  @Test
  void closedGateLetsGoOfItsClassLoader() throws Exception {
    WeakReference<ClassLoader> loader = deploy();
    Eventually.await("the class loader to be collected")
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(
            () -> {
              System.gc();
              assertThat(loader.get()).isNull();
            });
  }
}
