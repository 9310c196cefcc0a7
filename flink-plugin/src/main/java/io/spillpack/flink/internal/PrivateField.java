package io.spillpack.flink.internal;

import java.lang.reflect.Field;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A private field of one of Flink's classes. Each is looked up when the TaskManager starts. */
public final class PrivateField<T> {
  private final Field field;

  private PrivateField(Field field) {
    this.field = field;
  }

  /**
   * Finds a field by its name and its exact type.
   *
   * @throws IllegalStateException if this Flink has no such field
   */
  public static <T> PrivateField<T> of(Class<?> owner, String name, Class<T> type) {
    for (Field field : owner.getDeclaredFields()) {
      if (field.getName().equals(name) && field.getType() == type) {
        field.setAccessible(true);
        return new PrivateField<>(field);
      }
    }
    throw Compatibility.unsupported(
        owner.getName() + " has no field " + type.getSimpleName() + " " + name);
  }

  public boolean isIn(Object owner) {
    return field.getDeclaringClass().isInstance(owner);
  }

  @SuppressWarnings("unchecked") // The field was found by its type.
  public @Nullable T get(Object owner) {
    try {
      return (T) field.get(owner);
    } catch (IllegalAccessException refused) {
      throw Compatibility.unsupported(refused.toString());
    }
  }

  public T require(Object owner) {
    return Objects.requireNonNull(get(owner), field.getName());
  }

  /** Sets the field, even if it is final. */
  public void set(Object owner, T value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException refused) {
      throw new IllegalStateException(
          "Spillpack must write to final fields of Flink, and this JVM refuses. Add"
              + " --enable-final-field-mutation=ALL-UNNAMED to env.java.opts.taskmanager.",
          refused);
    }
  }

  public void replace(Object owner, UnaryOperator<T> replacement) {
    set(owner, replacement.apply(require(owner)));
  }
}
