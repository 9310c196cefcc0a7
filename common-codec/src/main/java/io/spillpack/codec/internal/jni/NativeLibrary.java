package io.spillpack.codec.internal.jni;

import org.jspecify.annotations.Nullable;

/**
 * One attempt to load a library's native code. The outcome is kept, because each attempt unpacks a
 * file under a lock, and the JVM tells the cause of a failure only the first time.
 */
final class NativeLibrary {
  private final String name;
  private final String directoryProperty;
  private final Runnable loader;
  private volatile boolean loaded;
  private @Nullable Throwable failure;

  /**
   * Describes a library without loading it.
   *
   * @param directoryProperty the system property that moves the file that the library unpacks
   */
  NativeLibrary(String name, String directoryProperty, Runnable loader) {
    this.name = name;
    this.directoryProperty = directoryProperty;
    this.loader = loader;
  }

  void require() {
    if (!loaded) {
      load();
    }
  }

  private synchronized void load() {
    if (!loaded && failure == null) {
      try {
        loader.run();
        loaded = true;
      } catch (OutOfMemoryError | StackOverflowError passing) {
        // No fault of the library, so the next caller may have better luck.
        throw passing;
      } catch (RuntimeException | Error cause) {
        // The libraries report this with LinkageError, AssertionError and an Error of their own.
        failure = cause;
      }
    }
    if (failure != null) {
      UnsatisfiedLinkError error =
          new UnsatisfiedLinkError(
              String.format(
                  "Spillpack cannot load the native library of %s (%s). It is unpacked into the"
                      + " temporary directory: if that is mounted noexec or is not writable, start"
                      + " the JVM with -D%s=DIRECTORY, naming one that allows execution.",
                  name, failure, directoryProperty));
      error.initCause(failure);
      throw error;
    }
  }
}
