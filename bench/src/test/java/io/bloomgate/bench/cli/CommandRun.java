package io.bloomgate.bench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;

/** A command line that has run in this JVM. */
public record CommandRun(int exitCode, String out, String err) {
  public static CommandRun of(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Arrays.stream(args).map(String::valueOf).toArray(String[]::new);
    int exitCode = Main.run(new PrintWriter(out), new PrintWriter(err), words);
    return new CommandRun(exitCode, out.toString(), err.toString());
  }

  public CommandRun succeeded() {
    assertThat(exitCode).as(err).isZero();
    return this;
  }

  /** Asserts a non-zero exit, with one line that names the cause. */
  public void failedWith(String cause) {
    assertThat(exitCode).as(out).isNotZero();
    assertThat(err.lines()).singleElement().asString().startsWith("error: ").contains(cause);
  }

  /** Returns the cells of each table row whose first cell is {@code label}. */
  public List<List<String>> rows(String label) {
    return out.lines()
        .map(line -> List.of(line.strip().split(" {2,}")))
        .filter(cells -> cells.get(0).equals(label))
        .toList();
  }

  /** Returns the figure in a cell, without its unit. */
  public static double number(String cell) {
    return Double.parseDouble(cell.replaceAll("[^0-9.]", ""));
  }
}
