package io.spillpack.flink.internal;

import static java.util.stream.Collectors.toSet;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** Refuses a Flink whose classes are not those that the plugin was written for. */
public final class Compatibility {
  private Compatibility() {}

  /** Returns the error that stops a TaskManager, with the versions and the fix. */
  public static IllegalStateException unsupported(String reason) {
    return new IllegalStateException(
        "Spillpack cannot hook into Flink "
            + EnvironmentInformation.getVersion()
            + ": "
            + reason
            + ". It supports Flink 1.20 and 2.0 to 2.3. Install a release of Spillpack for this"
            + " Flink, or remove shuffle-service-factory.class from the configuration.");
  }

  /** Returns a class of Flink's that is not public. */
  public static Class<?> requireClass(String name) {
    return findClass(name).orElseThrow(() -> unsupported("it has no class " + name));
  }

  /** Returns a class that only some releases or installations of Flink have. */
  public static Optional<Class<?>> findClass(String name) {
    try {
      return Optional.of(Class.forName(name, false, EnvironmentInformation.class.getClassLoader()));
    } catch (ClassNotFoundException missing) {
      return Optional.empty();
    }
  }

  /** A method that a later Flink adds would bypass the object that {@code ours} stands for. */
  public static void requireOverridden(Class<?> flinks, Class<?> ours) {
    Set<String> overridden =
        Stream.of(ours.getDeclaredMethods()).map(Compatibility::signature).collect(toSet());
    for (Method method : flinks.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers())
          && !Modifier.isStatic(method.getModifiers())
          && !overridden.contains(signature(method))) {
        throw unsupported(flinks.getName() + " has an unknown method " + method.getName());
      }
    }
  }

  private static String signature(Method method) {
    return method.getName() + Arrays.toString(method.getParameterTypes());
  }
}
