package io.bloomgate.bench.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.geom.Ellipse2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.annotations.XYTextAnnotation;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.SeriesRenderingOrder;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.DeviationRenderer;
import org.jfree.chart.renderer.xy.StandardXYBarPainter;
import org.jfree.chart.renderer.xy.XYBarRenderer;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.RectangleAnchor;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.Range;
import org.jfree.data.RangeType;
import org.jfree.data.xy.IntervalXYDataset;
import org.jfree.data.xy.YIntervalSeries;
import org.jfree.data.xy.YIntervalSeriesCollection;

/** One chart in the report's style, drawn by JFreeChart. */
final class Chart {
  // Okabe and Ito's colours, which stay apart under colour blindness.
  static final Color BLUE = new Color(0x0072B2);
  static final Color SKY = new Color(0x56B4E9);
  static final Color ORANGE = new Color(0xE69F00);
  static final Color GREY = new Color(0x8C8C8C);

  private static final int WIDTH = 860;
  private static final int HEIGHT = 420;

  /** Twice the pixels, to stay sharp on dense screens. */
  private static final int SCALE = 2;

  private static final Font TEXT = new Font(Font.SANS_SERIF, Font.PLAIN, 13);
  private static final Color GRID = new Color(0xE4E4E4);

  private final YIntervalSeriesCollection lines = new YIntervalSeriesCollection();
  private final DeviationRenderer pens = new DeviationRenderer();
  private final XYPlot plot;
  private final JFreeChart chart;

  Chart(String title, ValueAxis x, ValueAxis y) {
    for (ValueAxis axis : List.of(x, y)) {
      axis.setLabelFont(TEXT);
      axis.setTickLabelFont(TEXT);
    }
    plot = new XYPlot(lines, x, y, pens);
    pens.setAlpha(0.25f);
    plot.setOutlineVisible(false);
    plot.setSeriesRenderingOrder(SeriesRenderingOrder.FORWARD);
    plot.setDomainGridlinePaint(GRID);
    plot.setRangeGridlinePaint(GRID);
    plot.setDomainGridlineStroke(new BasicStroke());
    plot.setRangeGridlineStroke(new BasicStroke());
    plot.setAxisOffset(new RectangleInsets(4, 4, 4, 4));
    chart = new JFreeChart(title, TEXT.deriveFont(Font.BOLD, 16), plot, true);
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(8, 4, 4, 24));
    chart.getLegend().setItemFont(TEXT);
    chart.getLegend().setItemLabelPadding(new RectangleInsets(2, 4, 2, 16));
  }

  /** An axis from zero. */
  static NumberAxis linear(String label, String pattern) {
    NumberAxis axis = new NumberAxis(label);
    axis.setNumberFormatOverride(format(pattern));
    axis.setAutoRangeMinimumSize(0.01);
    axis.setRangeType(RangeType.POSITIVE);
    return axis;
  }

  /** An axis with a tick at each power of ten. */
  static LogAxis logarithmic(String label, String pattern) {
    LogAxis axis = new LogAxis(label);
    axis.setNumberFormatOverride(format(pattern));
    axis.setTickUnit(new NumberTickUnit(1, format(pattern), 9));
    axis.setMinorTickMarksVisible(true);
    return axis;
  }

  /** An axis whose values 0, 1, 2 and so on bear the given names. */
  static SymbolAxis named(String label, List<String> names) {
    SymbolAxis axis = new SymbolAxis(label, names.toArray(String[]::new));
    axis.setGridBandsVisible(false);
    return axis;
  }

  private static NumberFormat format(String pattern) {
    return new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT));
  }

  Chart subtitle(String text) {
    chart.addSubtitle(new TextTitle(text, TEXT));
    return this;
  }

  /** Adds a line, without the points that were not measured or that its axis cannot show. */
  <R> Chart line(
      String name, Color color, List<R> rows, ToDoubleFunction<R> x, ToDoubleFunction<R> y) {
    return line(name, color, rows, x, y, row -> 0);
  }

  /** Adds a line inside a band, whose width at each point is that share of its value. */
  <R> Chart line(
      String name,
      Color color,
      List<R> rows,
      ToDoubleFunction<R> x,
      ToDoubleFunction<R> y,
      ToDoubleFunction<R> spread) {
    YIntervalSeries series = new YIntervalSeries(name);
    for (R row : rows) {
      double value = y.applyAsDouble(row);
      if (value > 0 || (value == 0 && !(plot.getRangeAxis() instanceof LogAxis))) {
        double width = spread.applyAsDouble(row);
        // As a factor, since a logarithmic axis cannot show a band that reaches zero.
        double half = Double.isNaN(width) ? 1 : 1 + width / 2;
        series.add(x.applyAsDouble(row), value, value / half, value * half);
      }
    }
    if (!series.isEmpty()) {
      int index = lines.getSeriesCount();
      lines.addSeries(series);
      pens.setSeriesPaint(index, color);
      pens.setSeriesFillPaint(index, color);
      pens.setSeriesStroke(index, new BasicStroke(2));
      pens.setSeriesShape(index, new Ellipse2D.Double(-3, -3, 6, 6));
    }
    return this;
  }

  /** Leaves only the points of the line added last, so that a line under it shows. */
  Chart unjoined() {
    pens.setSeriesLinesVisible(lines.getSeriesCount() - 1, false);
    return this;
  }

  /** Writes a text above and to the left of a point. */
  void note(double x, double y, String text) {
    XYTextAnnotation note = new XYTextAnnotation(text + "  ", x, y);
    note.setFont(TEXT.deriveFont(Font.BOLD));
    note.setPaint(BLUE);
    note.setTextAnchor(TextAnchor.BOTTOM_RIGHT);
    plot.addAnnotation(note);
  }

  /** Draws bars in place of lines. */
  Chart bars(IntervalXYDataset bars) {
    XYBarRenderer renderer = new XYBarRenderer();
    renderer.setBarPainter(new StandardXYBarPainter());
    renderer.setShadowVisible(false);
    renderer.setSeriesPaint(0, BLUE);
    renderer.setSeriesPaint(1, SKY);
    plot.setDataset(bars);
    plot.setRenderer(renderer);
    chart.removeLegend();
    return this;
  }

  /** Adds a labelled vertical line. */
  Chart marker(double x, String label) {
    ValueMarker marker =
        new ValueMarker(
            x,
            Color.DARK_GRAY,
            new BasicStroke(
                1, BasicStroke.CAP_BUTT, BasicStroke.JOIN_BEVEL, 1, new float[] {5, 4}, 0));
    boolean onTheLeft = x < plot.getDomainAxis().getRange().getCentralValue();
    marker.setLabel(label);
    marker.setLabelFont(TEXT);
    marker.setLabelBackgroundColor(Color.WHITE);
    marker.setLabelAnchor(onTheLeft ? RectangleAnchor.TOP_RIGHT : RectangleAnchor.TOP_LEFT);
    marker.setLabelTextAnchor(onTheLeft ? TextAnchor.TOP_LEFT : TextAnchor.TOP_RIGHT);
    plot.addDomainMarker(marker);
    return this;
  }

  byte[] png() throws IOException {
    for (ValueAxis axis : List.of(plot.getDomainAxis(), plot.getRangeAxis())) {
      Range data = plot.getDataRange(axis);
      if (axis instanceof LogAxis && data != null) {
        // Whole decades, so that at least two ticks have a label.
        double low = Math.floor(Math.log10(data.getLowerBound()));
        double high = Math.max(low + 1, Math.ceil(Math.log10(data.getUpperBound())));
        axis.setRange(Math.pow(10, low) / 1.1, Math.pow(10, high) * 1.1);
      }
    }
    BufferedImage image =
        chart.createBufferedImage(SCALE * WIDTH, SCALE * HEIGHT, WIDTH, HEIGHT, null);
    return ChartUtils.encodeAsPNG(image);
  }
}
