package io.bloomgate.bench.harness;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Results in aligned columns, added row by row. The first row's cells give the headings. */
public final class TextTable {

  /** One cell. A label is aligned to the left, and a figure to the right. */
  public record Cell(String text, boolean label) {}

  private final List<Cell> headings = new ArrayList<>();
  private final List<List<Cell>> rows = new ArrayList<>();

  /** Returns a table with one row for each of {@code items}. */
  public static <T> TextTable of(List<T> items, BiConsumer<T, TextTable> cells) {
    TextTable table = new TextTable();
    items.forEach(item -> cells.accept(item, table.row()));
    return table;
  }

  /** Starts the next row. */
  public TextTable row() {
    rows.add(new ArrayList<>());
    return this;
  }

  /** Adds a cell to the last row. A heading may have two lines. */
  public TextTable label(String heading, Object text) {
    return add(heading, text.toString(), true);
  }

  public TextTable figure(String heading, String text) {
    return add(heading, text, false);
  }

  public TextTable count(String heading, long count) {
    return figure(heading, Units.count(count));
  }

  public TextTable number(String heading, double value) {
    return figure(heading, Units.number(value));
  }

  public TextTable percent(String heading, double share) {
    return figure(heading, Units.percent(share));
  }

  public TextTable ratio(String heading, double ratio) {
    return figure(heading, Units.ratio(ratio));
  }

  public TextTable time(String heading, double nanos) {
    return figure(heading, Units.time(nanos));
  }

  public TextTable bytes(String heading, long bytes) {
    return figure(heading, Units.bytes((double) bytes));
  }

  /** Adds a ratio and its spread. */
  public TextTable speed(String heading, PerRound speed) {
    return ratio(heading, speed.median()).percent("spread", speed.spread());
  }

  /** Adds the times of two contenders, and the speed of the second over the first. */
  public TextTable pair(Timing peer, Timing gated) {
    return time(peer.label(), peer.nanos().median())
        .time(gated.label(), gated.nanos().median())
        .speed("speed", gated.speedOver(peer));
  }

  private TextTable add(String heading, String text, boolean label) {
    if (rows.size() == 1) {
      headings.add(new Cell(heading, label));
    }
    rows.get(rows.size() - 1).add(new Cell(text, label));
    return this;
  }

  public void clear() {
    headings.clear();
    rows.clear();
  }

  public List<Cell> headings() {
    return headings;
  }

  public List<List<Cell>> rows() {
    return rows;
  }

  /** Returns the table between empty lines, or nothing if it has no rows. */
  @Override
  public String toString() {
    String[] lines = new String[rows.size() + 3];
    Arrays.fill(lines, "");
    for (int column = 0; column < headings.size(); column++) {
      List<String> texts = new ArrayList<>(headings.get(column).text().lines().toList());
      texts.addAll(0, Collections.nCopies(2 - texts.size(), ""));
      for (List<Cell> row : rows) {
        texts.add(row.get(column).text());
      }
      int width = texts.stream().mapToInt(String::length).max().orElseThrow();
      texts.add(2, "-".repeat(width));
      String format = "%" + (headings.get(column).label() ? "-" : "") + width + "s  ";
      Arrays.setAll(lines, line -> lines[line] + format.formatted(texts.get(line)));
    }
    return Stream.of(lines)
            .filter(line -> !line.isBlank())
            .map(line -> "\n" + line.stripTrailing())
            .collect(joining())
        + (rows.isEmpty() ? "" : "\n");
  }
}
