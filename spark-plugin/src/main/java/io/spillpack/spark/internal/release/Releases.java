package io.spillpack.spark.internal.release;

import io.spillpack.spark.SpillpackPlugin;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the releases on the class path. Where an older jar comes first, the rest of Spillpack is
 * that jar's, so this class uses none of it but the plugin's name.
 */
public final class Releases {
  private static final Logger LOG = LoggerFactory.getLogger(Releases.class);

  /** Unlike a manifest, this file survives being merged into an application's own jar. */
  private static final String DESCRIPTOR =
      "META-INF/maven/io.spillpack/spillpack-spark/pom.properties";

  private static final Set<String> WARNED_OF = ConcurrentHashMap.newKeySet();

  private Releases() {}

  /** Returns the version of the plugin that Spark has loaded. */
  public static String running() {
    return seenBy(SpillpackPlugin.class.getClassLoader()).keySet().stream()
        .findFirst()
        .orElse("unknown");
  }

  /** Warns, once for each, of the other releases among this thread's jars. */
  public static void warnOfOthers() {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    Map<String, String> jars = application == null ? Map.of() : seenBy(application);
    String running = running();
    jars.forEach(
        (version, jar) -> {
          if (jars.containsKey(running) && !version.equals(running) && WARNED_OF.add(jar)) {
            LOG.warn(
                "Two releases of Spillpack meet: {} in {} is used, and {} in {} is not. Remove one,"
                    + " or put the one that you want first with spark.driver.extraClassPath and"
                    + " spark.executor.extraClassPath.",
                running,
                jars.get(running),
                version,
                jar);
          }
        });
  }

  /** Returns the first jar of each version, in the order in which classes are looked for. */
  private static Map<String, String> seenBy(ClassLoader loader) {
    Map<String, String> jars = new LinkedHashMap<>();
    try {
      for (URL descriptor : Collections.list(loader.getResources(DESCRIPTOR))) {
        jars.putIfAbsent(versionIn(descriptor), descriptor.getPath().replaceFirst("!/.*", ""));
      }
    } catch (IOException | RuntimeException failure) {
      // No job should fail over the name of a version.
      LOG.warn("Spillpack cannot read the versions of its jars", failure);
    }
    return jars;
  }

  private static String versionIn(URL descriptor) throws IOException {
    URLConnection connection = descriptor.openConnection();
    // A cached jar would stay open for as long as the JVM runs.
    connection.setUseCaches(false);
    try (InputStream text = connection.getInputStream()) {
      Properties properties = new Properties();
      properties.load(text);
      return properties.getProperty("version", "unknown");
    }
  }
}
