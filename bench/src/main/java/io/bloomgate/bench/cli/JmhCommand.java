package io.bloomgate.bench.cli;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

/** Hands the rest of the command line to JMH. */
@Command(
    name = "jmh",
    description =
        "Runs the JMH suites. All arguments go to JMH: -l lists the suites, -h its options.",
    preprocessor = JmhCommand.PassThrough.class)
final class JmhCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ARG")
  List<String> arguments = List.of();

  @Override
  public Integer call() throws IOException {
    org.openjdk.jmh.Main.main(arguments.toArray(String[]::new));
    return ExitCode.OK;
  }

  /** Makes picocli take no argument for an option of its own. */
  static final class PassThrough implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli's interface.
    public boolean preprocess(
        Stack<String> args, CommandSpec command, ArgSpec argument, Map<String, Object> info) {
      args.push("--");
      return false;
    }
  }
}
