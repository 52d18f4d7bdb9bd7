package io.bloomgate.bench;

import com.google.common.collect.ObjectArrays;
import io.bloomgate.bench.command.BudgetCommand;
import io.bloomgate.bench.command.CacheCommand;
import io.bloomgate.bench.command.CallsCommand;
import io.bloomgate.bench.command.GrowthCommand;
import io.bloomgate.bench.command.InspectCommand;
import io.bloomgate.bench.command.JmhCommand;
import io.bloomgate.bench.command.LookupsCommand;
import io.bloomgate.bench.command.PutsCommand;
import io.bloomgate.bench.command.RebuildCommand;
import io.bloomgate.bench.command.ReopenCommand;
import io.bloomgate.bench.command.ReportCommand;
import io.bloomgate.bench.command.ScaleCommand;
import io.bloomgate.bench.command.TurnoverCommand;
import io.bloomgate.bench.command.WorkloadsCommand;
import io.bloomgate.bench.command.YcsbCommand;
import io.bloomgate.bench.dao.DaoCommand;
import io.bloomgate.bench.harness.BenchException;
import java.io.PrintWriter;
import java.util.Set;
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
    subcommands = {
      LookupsCommand.class,
      ReportCommand.class,
      CallsCommand.class,
      YcsbCommand.class,
      WorkloadsCommand.class,
      CacheCommand.class,
      PutsCommand.class,
      ReopenCommand.class,
      RebuildCommand.class,
      GrowthCommand.class,
      TurnoverCommand.class,
      BudgetCommand.class,
      ScaleCommand.class,
      DaoCommand.class,
      InspectCommand.class,
      JmhCommand.class,
    })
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
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((e, unused) -> fail(err, e.getMessage(), ExitCode.USAGE))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> fail(err, BenchException.describe(e), ExitCode.SOFTWARE));
    try {
      return line.execute(withDefaultCommand(args));
    } catch (OutOfMemoryError e) {
      return fail(err, BenchException.describe(e), ExitCode.SOFTWARE);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static String[] withDefaultCommand(String[] args) {
    boolean hasCommand =
        args.length > 0 && (!args[0].startsWith("-") || Set.of("-h", "--help").contains(args[0]));
    return hasCommand ? args : ObjectArrays.concat(LookupsCommand.NAME, args);
  }

  private static int fail(PrintWriter err, @Nullable String cause, int exitCode) {
    err.println("error: " + String.valueOf(cause).replaceAll("\\s*\\R\\s*", " "));
    return exitCode;
  }
}
