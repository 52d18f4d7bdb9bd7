package io.bloomgate.bench;

import com.google.common.base.Throwables;
import io.bloomgate.bench.harness.BenchException;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Parses the command line, runs one command, and turns a failure into one line. */
@Command(
    name = "bloomgate-bench",
    description = "Measures Bloomgate against its peers.",
    scope = ScopeType.INHERIT,
    showDefaultValues = true,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    subcommands = {})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    CommandLine defaults = new CommandLine(new Main());
    System.exit(run(defaults.getOut(), defaults.getErr(), args));
  }

  /** Runs a command line, with results on {@code out}, and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandLine line =
        new CommandLine(new Main())
            .setOut(out)
            .setErr(err)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((e, unused) -> fail(err, e.getMessage(), ExitCode.USAGE))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> fail(err, describe(e), ExitCode.SOFTWARE));
    try {
      return line.execute(args);
    } catch (OutOfMemoryError e) {
      return fail(
          err, "out of memory: give java a larger -Xmx, or use fewer keys", ExitCode.SOFTWARE);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static @Nullable String describe(Exception e) {
    return e instanceof BenchException ? e.getMessage() : Throwables.getRootCause(e).toString();
  }

  private static int fail(PrintWriter err, @Nullable String cause, int exitCode) {
    err.println("error: " + String.valueOf(cause).replaceAll("\\s*\\R\\s*", " "));
    return exitCode;
  }
}
