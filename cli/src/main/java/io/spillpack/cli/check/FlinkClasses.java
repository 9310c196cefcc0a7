package io.spillpack.cli.check;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * Runs the code of a Flink installation and of its copy of the plugin, so that every answer is the
 * one that a TaskManager would get. It starts nothing and writes nothing.
 */
final class FlinkClasses implements Closeable {
  private static final String SETTINGS = "io.spillpack.flink.internal.FlinkSettings";

  private final URLClassLoader loader;

  /** Flink or the plugin has refused, and the message says why. */
  static final class Objection extends Exception {
    Objection(Throwable cause) {
      super(describe(cause), cause);
    }

    /** Flink's loader puts the line and the column of a mistake in a cause. */
    private static String describe(Throwable failure) {
      String text =
          failure instanceof Exception && failure.getMessage() != null
              ? failure.getMessage()
              : failure.toString();
      return failure.getCause() == null ? text : text + " " + describe(failure.getCause());
    }
  }

  FlinkClasses(List<Path> jars) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    loader = new URLClassLoader(urls.toArray(new URL[0]), new SilentLogging());
  }

  String version() throws Objection {
    return (String) call("org.apache.flink.runtime.util.EnvironmentInformation", "getVersion");
  }

  /** Returns the flat keys and values that Flink's own loader makes of a directory. */
  @SuppressWarnings("unchecked") // It is the type of Configuration.toMap.
  Map<String, String> configuration(Path directory) throws Objection {
    Object configuration =
        call(
            "org.apache.flink.configuration.GlobalConfiguration",
            "loadConfiguration",
            directory.toString());
    return (Map<String, String>) invoke(() -> ask(configuration, "toMap"));
  }

  /** Returns the name of the file that {@link #configuration} read. */
  String configurationFile() throws Objection {
    return (String)
        call("org.apache.flink.configuration.GlobalConfiguration", "getFlinkConfFilename");
  }

  /** Makes the check with which the plugin starts in a TaskManager. */
  void checkFit() throws Objection {
    call("io.spillpack.flink.FlinkInternals", "check");
  }

  /** Returns false for a plugin of a release whose classes this command does not know. */
  boolean knowsPlugin() {
    return loader.findResource(SETTINGS.replace('.', '/') + ".class") != null;
  }

  /** Has the plugin read its settings, and returns what it would warn of. */
  List<?> checkSettings(Map<String, String> configuration) throws Objection {
    return (List<?>) invoke(() -> ask(settings(configuration), "warnings"));
  }

  /** Has the plugin check its hook into the network, and returns what the settings do there. */
  String checkNetwork(Map<String, String> configuration) throws Objection {
    return (String)
        invoke(
            () -> {
              Object settings = settings(configuration);
              return loader
                  .loadClass("io.spillpack.flink.internal.network.NetworkHook")
                  .getMethod("check", settings.getClass())
                  .invoke(null, settings);
            });
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private Object settings(Map<String, String> configuration) throws ReflectiveOperationException {
    return loader.loadClass(SETTINGS).getMethod("parse", Map.class).invoke(null, configuration);
  }

  private static Object ask(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }

  private Object call(String className, String staticMethod, String... arguments) throws Objection {
    Class<?>[] types = new Class<?>[arguments.length];
    Arrays.fill(types, String.class);
    return invoke(
        () -> {
          Method method = loader.loadClass(className).getDeclaredMethod(staticMethod, types);
          method.setAccessible(true);
          return method.invoke(null, (Object[]) arguments);
        });
  }

  private static Object invoke(Callable<Object> reflection) throws Objection {
    try {
      return reflection.call();
    } catch (InvocationTargetException failure) {
      throw new Objection(failure.getTargetException());
    } catch (Exception | LinkageError failure) {
      throw new Objection(new IllegalStateException(failure.toString()));
    }
  }

  /**
   * Shows Flink the JDK and this program's SLF4J, which logs nothing, and no other class of ours.
   */
  private static final class SilentLogging extends ClassLoader {
    SilentLogging() {
      super(getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      return name.startsWith("org.slf4j.")
          ? FlinkClasses.class.getClassLoader().loadClass(name)
          : super.findClass(name);
    }
  }
}
