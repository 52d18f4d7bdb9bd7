package io.bloomgate.bench.harness;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Prints results of type {@code R}, one a row, in aligned columns. */
public final class Table<R> {
  private record Column<R>(List<String> heading, boolean left, Function<R, String> cell) {}

  private final List<Column<R>> columns = new ArrayList<>();

  /** Adds a left-aligned column. A heading may have several lines. */
  public Table<R> label(String heading, Function<R, String> cell) {
    columns.add(new Column<>(heading.lines().toList(), true, cell));
    return this;
  }

  /** Adds a right-aligned column. A heading may have several lines. */
  public Table<R> figure(String heading, Function<R, String> cell) {
    columns.add(new Column<>(heading.lines().toList(), false, cell));
    return this;
  }

  /** Returns the headings, each on one line. */
  public List<String> headings() {
    return columns.stream().map(column -> String.join(" ", column.heading)).toList();
  }

  public List<String> cells(R row) {
    return columns.stream().map(column -> column.cell.apply(row)).toList();
  }

  public boolean isLabel(int column) {
    return columns.get(column).left;
  }

  /** Prints the table between empty lines. */
  public void print(PrintWriter out, List<R> rows) {
    checkArgument(!columns.isEmpty(), "a table needs a column");
    int headingLines = columns.stream().mapToInt(c -> c.heading.size()).max().orElseThrow();
    List<List<String>> rendered = columns.stream().map(c -> render(c, headingLines, rows)).toList();
    out.println();
    for (int line = 0; line < rendered.get(0).size(); line++) {
      List<String> cells = new ArrayList<>();
      for (List<String> column : rendered) {
        cells.add(column.get(line));
      }
      out.println(String.join("  ", cells).stripTrailing());
    }
    out.println();
    out.flush();
  }

  private List<String> render(Column<R> column, int headingLines, List<R> rows) {
    List<String> cells = new ArrayList<>(column.heading);
    while (cells.size() < headingLines) {
      cells.add(0, "");
    }
    rows.forEach(row -> cells.add(column.cell.apply(row)));
    int width = cells.stream().mapToInt(String::length).max().orElse(0);
    cells.add(headingLines, "-".repeat(width));
    cells.replaceAll(
        cell ->
            column.left ? Strings.padEnd(cell, width, ' ') : Strings.padStart(cell, width, ' '));
    return cells;
  }
}
