package io.spillpack.spark.internal.plan;

import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.join.JoinMode;
import io.spillpack.spark.internal.task.SparkSettings;
import java.util.Arrays;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.JobArtifactSet;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * The session extension that brings in Spillpack's operators. Their plan nodes and rules are
 * compiled once for each line of Spark, and this class finds the right ones. It names no class of
 * Spark SQL, which an application need not have.
 */
public final class PlanExtension extends AbstractFunction1<Object, BoxedUnit> {
  private static final Logger LOG = LoggerFactory.getLogger(PlanExtension.class);
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final Pattern LINE = Pattern.compile("(\\d+)\\.(\\d+)\\..*");
  private static final Pattern ACCELERATOR =
      Pattern.compile("\\.(auron|comet|gluten|glutenproject|rapids)\\.");
  private static final Pattern ACCELERATOR_PLUGIN =
      Pattern.compile(ACCELERATOR + "|\\.CometPlugin|com\\.nvidia\\.spark\\.");
  private static final Pattern ISOLATING_SPARK = Pattern.compile("3\\.5\\.[0-5](\\D.*)?");
  private static final AtomicBoolean GIVEN_UP = new AtomicBoolean();

  /** Called by Spark, for each session. */
  public PlanExtension() {}

  /**
   * Adds the extension after the user's own, or warns if the jar has no operators for this Spark.
   */
  public static void install(SparkConf conf, String sparkVersion) {
    GIVEN_UP.set(false);
    if (rulesFor(sparkVersion).isEmpty()) {
      Settings settings = SparkSettings.of(conf).application();
      if (JoinMode.of(settings) != JoinMode.OFF || SparkSettings.replacesSorts(settings)) {
        LOG.warn(
            "Spillpack has no hash join or sort for Spark {}. Compression is on.", sparkVersion);
      }
      return;
    }
    String ours = PlanExtension.class.getName();
    String theirs = conf.get(EXTENSIONS, "");
    if (Arrays.stream(theirs.split(",")).map(String::strip).noneMatch(ours::equals)) {
      conf.set(EXTENSIONS, theirs.isBlank() ? ours : theirs + "," + ours);
    }
  }

  /** Returns whether the sort and the join can run, as far as an application's settings tell. */
  public static boolean hasOperatorsFor(SparkConf conf, String sparkVersion) {
    String addOns =
        Stream.of(EXTENSIONS, "spark.plugins", "spark.plugins.defaultList")
            .map(key -> conf.get(key, ""))
            .collect(Collectors.joining(","));
    return rulesFor(sparkVersion).isPresent() && !ACCELERATOR_PLUGIN.matcher(addOns).find();
  }

  /** Returns the join's mode for a query, given the entries of its session. */
  public static JoinMode joinMode(SparkContext spark, Properties session) {
    return settingsOf(spark, session).map(JoinMode::of).orElse(JoinMode.OFF);
  }

  public static boolean replacesSorts(SparkContext spark, Properties session) {
    return settingsOf(spark, session).filter(SparkSettings::replacesSorts).isPresent();
  }

  /** Turns the operators off for good, on a vendor's Spark whose classes differ from its line's. */
  public static void giveUp(Throwable misfit) {
    if (!GIVEN_UP.getAndSet(true)) {
      LOG.warn("Spillpack's hash join and sort do not fit this Spark. Compression is on.", misfit);
    }
  }

  /** Returns whether a plan node belongs to an engine that runs plans in Spark's place. */
  public static boolean isAccelerator(Class<?> node) {
    return ACCELERATOR.matcher(node.getName()).find();
  }

  @Override
  @SuppressWarnings("unchecked") // PlanRules is such a function.
  public BoxedUnit apply(Object extensions) {
    Optional<String> rules = rulesFor(org.apache.spark.package$.MODULE$.SPARK_VERSION());
    try {
      if (rules.isPresent()) {
        Object function = Class.forName(rules.get()).getConstructor().newInstance();
        return ((Function1<Object, BoxedUnit>) function).apply(extensions);
      }
    } catch (ReflectiveOperationException | LinkageError misfit) {
      giveUp(misfit);
    }
    return BoxedUnit.UNIT;
  }

  /** Returns a query's settings, or nothing if no operator of ours can run in it. */
  private static Optional<Settings> settingsOf(SparkContext spark, Properties session) {
    return GIVEN_UP.get() || isHiddenFromTasks(spark)
        ? Optional.empty()
        : Optional.of(SparkSettings.of(spark.conf()).overriddenBy(session));
  }

  /** The build gives the packages these names, in CompileLines. */
  private static Optional<String> rulesFor(String sparkVersion) {
    Matcher spark = LINE.matcher(sparkVersion);
    Matcher scalaLine = LINE.matcher(scala.util.Properties.versionNumberString());
    if (!spark.matches() || !scalaLine.matches()) {
      return Optional.empty();
    }
    String line =
        String.format(
            "spark%s_%s_scala%s_%s",
            spark.group(1), spark.group(2), scalaLine.group(1), scalaLine.group(2));
    return Optional.ofNullable(PlanExtension.class.getResource(line + "/PlanRules.class"))
        .map(found -> PlanExtension.class.getPackageName() + "." + line + ".PlanRules");
  }

  /** Before Spark 3.5.6, the tasks of a Spark Connect session cannot see the jars of --jars. */
  private static boolean isHiddenFromTasks(SparkContext spark) {
    return ISOLATING_SPARK.matcher(spark.version()).matches()
        && JobArtifactSet.getCurrentJobArtifactState().isDefined()
        && !PlanExtension.class.getClassLoader().equals(SparkContext.class.getClassLoader());
  }
}
