package io.spillpack.spark.internal;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/** Looks up members of Spark's classes, private ones too, and lists those that are missing. */
final class Members {
  static final String SPARK = "org.apache.spark.";

  private final List<String> missing = new ArrayList<>();

  List<String> missing() {
    return List.copyOf(missing);
  }

  boolean expect(boolean isThere, String member) {
    if (!isThere) {
      missing.add(member);
    }
    return isThere;
  }

  /** Expects a field of a class whose name is given from below {@link #SPARK}. */
  Optional<Field> field(String owner, String name) {
    return field(owner, name, field -> field.getName().equals(name));
  }

  Optional<Field> field(String owner, String name, Predicate<Field> test) {
    Optional<Field> found = find(SPARK + owner, test);
    expect(found.isPresent(), owner + "." + name);
    return found;
  }

  Optional<Method> method(String owner, String name, int parameters) {
    Optional<Method> found =
        load(SPARK + owner).stream()
            .flatMap(type -> Stream.of(type.getDeclaredMethods()))
            .filter(method -> method.getName().equals(name))
            .filter(method -> method.getParameterCount() == parameters)
            .findAny()
            .filter(Method::trySetAccessible);
    expect(found.isPresent(), owner + "." + name);
    return found;
  }

  /** Returns a field that may well be absent. */
  static Optional<Field> find(String className, String name) {
    return find(className, field -> field.getName().equals(name));
  }

  static Optional<Class<?>> load(String className) {
    try {
      return Optional.of(Class.forName(className, false, SparkEnv.class.getClassLoader()));
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    }
  }

  static Stream<Method> publicMethods(Class<?> owner, String name) {
    return Stream.of(owner.getMethods()).filter(method -> method.getName().equals(name));
  }

  /** Returns null also if the field is missing, or the owner is of another class. */
  static @Nullable Object read(Optional<Field> field, @Nullable Object owner) {
    if (field.isEmpty() || !field.get().getDeclaringClass().isInstance(owner)) {
      return null;
    }
    try {
      return field.get().get(owner);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("the field was made accessible", impossible);
    }
  }

  static void write(Optional<Field> field, Object owner, Object value) {
    try {
      field.orElseThrow().set(owner, value);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("the field was made accessible", impossible);
    }
  }

  /** Throws whatever the method throws, as a call from Spark's own code would. */
  static Object call(Method method, @Nullable Object owner, Object... arguments) {
    try {
      return method.invoke(owner, arguments);
    } catch (InvocationTargetException failure) {
      throw Unchecked.asScalaThrows(Objects.requireNonNullElse(failure.getCause(), failure));
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("the method was made accessible", impossible);
    }
  }

  private static Optional<Field> find(String className, Predicate<Field> test) {
    return load(className).stream()
        .flatMap(type -> Stream.of(type.getDeclaredFields()))
        .filter(test)
        .findFirst()
        .filter(Field::trySetAccessible);
  }
}
