package io.spillpack.spark.internal.usage;

import io.spillpack.spark.internal.SparkInternals;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils;
import org.apache.spark.ui.WebUIPage;
import scala.Function0;
import scala.collection.immutable.Seq;
import scala.xml.Node;
import scala.xml.Unparsed;

/** The Spillpack tab of the Spark UI. {@link UsageHtml} writes its content. */
public final class SpillpackTab extends SparkUITab {
  private SpillpackTab(SparkUI ui) {
    super(ui, "spillpack");
  }

  /** Adds the tab to a running application. */
  public static void attach(SparkUI ui, Status status, Ledger ledger) {
    UiStore store = new UiStore(ui);
    attach(
        ui,
        () -> UsageHtml.render(status, ledger.total(), ledger.stages(), store.queriesByStage()));
  }

  /** Adds the tab to a replayed application, if that has any of our figures. */
  static void attachToHistory(SparkUI ui) {
    UiStore store = new UiStore(ui);
    List<StageUsage> stages = store.stages();
    Usage total = stages.stream().map(stage -> stage.usage).reduce(Usage.NONE, Usage::plus);
    if (total.hasWritten()) {
      attach(ui, () -> UsageHtml.render(store.status(), total, stages, store.queriesByStage()));
    }
  }

  private static void attach(SparkUI ui, Supplier<String> content) {
    SpillpackTab tab = new SpillpackTab(ui);
    tab.attachPage(new Page(tab, content));
    ui.attachTab(tab);
  }

  /** The page's method on Spark 3 with Scala 2.12. The compiler makes a bridge for it. */
  private interface Scala212Page {
    @SuppressWarnings("UnusedMethod")
    scala.collection.Seq<Node> render(javax.servlet.http.HttpServletRequest request);
  }

  /** Has the abstract method of every Spark. They differ in their servlet API and their Seq. */
  private static final class Page extends WebUIPage implements Scala212Page {
    private final SparkUITab tab;
    private final Supplier<String> content;

    Page(SparkUITab tab, Supplier<String> content) {
      super("");
      this.tab = tab;
      this.content = content;
    }

    @Override
    public Seq<Node> render(jakarta.servlet.http.HttpServletRequest request) {
      return page(request);
    }

    @Override
    public Seq<Node> render(javax.servlet.http.HttpServletRequest request) {
      return page(request);
    }

    private Node page(Object request) {
      Node html = new Unparsed(content.get());
      Function0<Node> body = () -> html;
      // Each release gives this method more optional arguments.
      return (Node)
          SparkInternals.callWithDefaults(
              UIUtils.class, "headerSparkPage", request, "Spillpack", body, tab);
    }
  }
}
