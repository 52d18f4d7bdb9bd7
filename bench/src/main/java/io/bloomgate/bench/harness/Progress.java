package io.bloomgate.bench.harness;

import java.io.PrintWriter;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** Shows how far a command is: a bar on a terminal, and otherwise one line for each stage. */
public final class Progress {
  /** Fixed, because the library would ask JLine, which makes Ctrl-C skip the shutdown hooks. */
  private static final int BAR_WIDTH = 79;

  private final PrintWriter err;

  public Progress(PrintWriter err) {
    this.err = err;
  }

  /** Starts a stage of {@code steps} steps. */
  @SuppressWarnings("SystemConsoleNull") // On JDK 22 to 24 a redirected run gets a bar: harmless.
  public Stage start(String name, long steps) {
    if (System.console() == null) {
      return new Stage(name, null);
    }
    return new Stage(
        name,
        new ProgressBarBuilder()
            .setTaskName(name)
            .setInitialMax(steps)
            .setStyle(ProgressBarStyle.ASCII)
            .setConsumer(new ConsoleProgressBarConsumer(System.err, BAR_WIDTH))
            .setUpdateIntervalMillis(500)
            .clearDisplayOnFinish()
            .build());
  }

  /** Shows a line that is no result. */
  public void note(String line) {
    err.println(line);
    err.flush();
  }

  /** Runs a stage that cannot tell how far it is. */
  public <T> T during(String name, Callable<T> work) throws Exception {
    try (Stage stage = start(name, 1)) {
      T result = work.call();
      stage.advance(1);
      return result;
    }
  }

  /** One stage of a command. Any thread may advance it. */
  public final class Stage implements AutoCloseable {
    private final String name;
    private final @Nullable ProgressBar bar;
    private final long start = System.nanoTime();

    private Stage(String name, @Nullable ProgressBar bar) {
      this.name = name;
      this.bar = bar;
    }

    /** Counts finished steps, and throws if the command was interrupted. */
    public void advance(long steps) {
      BenchException.throwIfInterrupted();
      if (bar != null) {
        bar.stepBy(steps);
      }
    }

    @Override
    public void close() {
      if (bar != null) {
        bar.close();
      } else {
        note("[" + name + ": " + Units.time((double) (System.nanoTime() - start)) + "]");
      }
    }
  }
}
