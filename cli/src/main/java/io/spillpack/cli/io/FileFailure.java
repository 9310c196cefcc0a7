package io.spillpack.cli.io;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** An I/O error as the user should read it: what was tried, on which file, and why it failed. */
public final class FileFailure extends IOException {
  private static final long serialVersionUID = 1L;

  FileFailure(String action, String name, IOException cause) {
    super("cannot " + action + " " + name + ": " + reason(cause), cause);
  }

  private static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    if (cause instanceof AccessDeniedException) {
      return "Permission denied";
    }
    if (cause instanceof FileSystemException) {
      return String.valueOf(((FileSystemException) cause).getReason());
    }
    String message = String.valueOf(cause.getMessage());
    // This one reads "PATH (REASON)".
    return cause instanceof FileNotFoundException
        ? message.replaceFirst("(?s).* \\((.*)\\)$", "$1")
        : message;
  }
}
