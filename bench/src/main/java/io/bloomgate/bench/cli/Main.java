package io.bloomgate.bench.cli;

import com.google.common.collect.ObjectArrays;
import io.bloomgate.bench.harness.BenchException;
import io.bloomgate.bench.harness.CountConverter;
import io.bloomgate.bench.harness.Machine;
import java.io.PrintWriter;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.UsageMessageSpec;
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
      DaoCommand.class,
      InspectCommand.class,
      SpeedPresets.Calls.class,
      SpeedPresets.Ycsb.class,
      SpeedPresets.Applications.class,
      SpeedPresets.Cache.class,
      SpeedPresets.Puts.class,
      SpeedPresets.Reopen.class,
      ExpiryPreset.class,
      UpkeepPresets.Rebuild.class,
      UpkeepPresets.Grow.class,
      UpkeepPresets.Replace.class,
      UpkeepPresets.Steady.class,
      UpkeepPresets.Skew.class,
      UpkeepPresets.Scale.class,
      MemoryPreset.class,
      CrashPreset.class,
      JmhCommand.class,
    })
public final class Main {
  private static final Set<String> OWN_OPTIONS = Set.of("-h", "--help", "-V", "--version");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    CommandLine defaults = new CommandLine(new Main());
    System.exit(run(defaults.getOut(), defaults.getErr(), args));
  }

  /** Runs a command line, with results on {@code out}, and returns its exit code. */
  static int run(PrintWriter out, PrintWriter err, String... args) {
    CommandLine line =
        new CommandLine(new Main())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(int.class, new CountConverter())
            .registerConverter(Integer.class, new CountConverter())
            .setParameterExceptionHandler((e, unused) -> fail(err, e.getMessage(), ExitCode.USAGE))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> fail(err, BenchException.describe(e), ExitCode.SOFTWARE));
    line.getCommandSpec().version("bloomgate-bench " + Machine.bloomgateVersion());
    line.getHelpSectionMap()
        .put(
            UsageMessageSpec.SECTION_KEY_COMMAND_LIST,
            usage ->
                usage.commandList().replaceFirst("(?m)^.{2,10}calls", "Presets:%n$0".formatted()));
    boolean hasCommand =
        args.length > 0 && (!args[0].startsWith("-") || OWN_OPTIONS.contains(args[0]));
    try {
      return line.execute(hasCommand ? args : ObjectArrays.concat("lookups", args));
    } catch (OutOfMemoryError e) {
      return fail(err, BenchException.describe(e), ExitCode.SOFTWARE);
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static int fail(PrintWriter err, @Nullable String cause, int exitCode) {
    err.println("error: " + String.valueOf(cause).replaceAll("\\s*\\R\\s*", " "));
    return exitCode;
  }
}
