package io.spillpack.benchmarks;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.imageio.ImageIO;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.labels.ItemLabelAnchor;
import org.jfree.chart.labels.ItemLabelPosition;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.LineAndShapeRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.category.DefaultCategoryDataset;

/** Charts side by side in one PNG. Add a chart, fill its data, then write. */
final class Plot {
  private static final int WIDTH = 1200;
  private static final int HEIGHT = 420;

  /** Okabe and Ito's, which the colour-blind can tell apart. */
  private static final int[] COLORS = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00};

  private final List<JFreeChart> charts = new ArrayList<>();

  /** Adds a chart of ratios, with a line for each row of the data, and a mark at one. */
  DefaultCategoryDataset ratioLines(String title, String across) {
    DefaultCategoryDataset data = new DefaultCategoryDataset();
    CategoryPlot plot = add(ChartFactory.createLineChart(title, across, null, data));
    LineAndShapeRenderer renderer = (LineAndShapeRenderer) plot.getRenderer();
    renderer.setDefaultShapesVisible(true);
    renderer.setAutoPopulateSeriesStroke(false);
    renderer.setDefaultStroke(new BasicStroke(2));
    plot.addRangeMarker(new ValueMarker(1, Color.DARK_GRAY, new BasicStroke(1)));
    plot.getRangeAxis().setAutoRangeMinimumSize(1.1);
    plot.getDomainAxis().setMaximumCategoryLabelLines(2);
    return data;
  }

  /** Adds a chart with a group of bars for each column of the data. */
  DefaultCategoryDataset bars(String title) {
    DefaultCategoryDataset data = new DefaultCategoryDataset();
    CategoryPlot plot = add(ChartFactory.createBarChart(title, null, null, data));
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    plot.getDomainAxis().setMaximumCategoryLabelWidthRatio(0.5f);
    BarRenderer renderer = (BarRenderer) plot.getRenderer();
    renderer.setBarPainter(new StandardBarPainter());
    renderer.setItemMargin(0);
    return data;
  }

  /** Adds a chart of ratios as {@link #bars} does, with its figure at each bar. */
  DefaultCategoryDataset labelledBars(String title) {
    DefaultCategoryDataset data = bars(title);
    CategoryPlot plot = charts.get(charts.size() - 1).getCategoryPlot();
    NumberFormat twoDecimals =
        new DecimalFormat("0.00", DecimalFormatSymbols.getInstance(Locale.ROOT));
    plot.getRenderer()
        .setDefaultItemLabelGenerator(new StandardCategoryItemLabelGenerator("{2}", twoDecimals));
    plot.getRenderer().setDefaultItemLabelsVisible(true);
    plot.getRenderer()
        .setDefaultPositiveItemLabelPosition(
            new ItemLabelPosition(ItemLabelAnchor.OUTSIDE3, TextAnchor.CENTER_LEFT));
    plot.getRangeAxis().setUpperMargin(0.12);
    return data;
  }

  void write(Path file) throws IOException {
    BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
    Graphics2D graphics = image.createGraphics();
    int width = WIDTH / charts.size();
    for (int index = 0; index < charts.size(); index++) {
      charts.get(index).draw(graphics, new Rectangle(index * width, 0, width, HEIGHT));
    }
    graphics.dispose();
    ImageIO.write(image, "png", file.toFile());
  }

  private CategoryPlot add(JFreeChart chart) {
    charts.add(chart);
    chart.getTitle().setFont(chart.getTitle().getFont().deriveFont(15f));
    CategoryPlot plot = chart.getCategoryPlot();
    plot.setBackgroundPaint(Color.WHITE);
    plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
    plot.setOutlineVisible(false);
    for (int series = 0; series < COLORS.length; series++) {
      plot.getRenderer().setSeriesPaint(series, new Color(COLORS[series]));
    }
    return plot;
  }
}
