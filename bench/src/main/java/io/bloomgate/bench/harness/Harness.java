package io.bloomgate.bench.harness;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;

/** Where a benchmark works, shows its progress and prints its results. */
public record Harness(Workspace workspace, Progress progress, PrintWriter out)
    implements AutoCloseable {

  /** Returns a harness on the standard streams that works in the temporary directory. */
  public static Harness standard() throws IOException {
    Charset charset = Charset.defaultCharset();
    return new Harness(
        Workspace.in(Path.of(System.getProperty("java.io.tmpdir"))),
        new Progress(new PrintWriter(System.err, true, charset)),
        new PrintWriter(System.out, true, charset));
  }

  /** Starts to define a case, which the progress shows under {@code name}. */
  public Comparison compare(String name, Schedule schedule) {
    return new Comparison(this, name, schedule);
  }

  public void println(Object text) {
    out.println(text);
    out.flush();
  }

  @Override
  public void close() throws IOException {
    workspace.close();
  }
}
