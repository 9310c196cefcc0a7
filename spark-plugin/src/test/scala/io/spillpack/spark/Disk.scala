package io.spillpack.spark

import java.io.File
import java.nio.file.{FileAlreadyExistsException, Files, NoSuchFileException, Path}

/** Looks at directories that running tasks are changing. */
object Disk {
  val Temporary = "temp_(local|shuffle)_.*|spillpack-.*"

  def files(directory: Path, namePattern: String): Seq[Path] = {
    def beneath(file: File): List[File] =
      Option(file.listFiles()).fold(List(file))(_.toList.flatMap(beneath))
    beneath(directory.toFile).filter(_.getName.matches(namePattern)).map(_.toPath).sorted
  }

  def size(files: Seq[Path]): Long = files.map(Files.size).sum

  /** A hard link outlives Spark's deletion, and grows with a file that is still being written. */
  def linkTemporaryFiles(from: Path, to: Path): Unit =
    for (file <- files(from, Temporary)) {
      try Files.createLink(to.resolve(file.getFileName), file)
      catch { case _: FileAlreadyExistsException | _: NoSuchFileException => () }
    }
}
