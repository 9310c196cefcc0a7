package io.spillpack.spark

import java.lang.management.ManagementFactory
import java.nio.file.{Files, Path, Paths}

import scala.jdk.CollectionConverters._

import org.apache.commons.io.FileUtils
import org.scalatest.{Assertion, Outcome}
import org.scalatest.funsuite.AnyFunSuite

import io.spillpack.spark.internal.task.TaskScope

/** The base of every suite. After each test it checks that the row encoder has never failed. */
abstract class SparkSuite extends AnyFunSuite {
  type Setting = (String, String)

  /** The codec under test, where a test does not choose its own. */
  val codec: String =
    sys.env.get("SPILLPACK_TEST_CODEC").filter(_.trim.nonEmpty).fold("auto") { name =>
      io.spillpack.internal.settings.Setting.CODEC.parse(name)
    }

  val Plugin: Setting = "spark.plugins" -> classOf[SpillpackPlugin].getName
  val CodecAlone: Setting = "spark.io.compression.codec" -> classOf[SpillpackCodec].getName
  val Kryo: Setting = "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer"
  val Encryption: Setting = "spark.io.encryption.enabled" -> "true"
  val SparksSort: Setting = "spark.spillpack.sort" -> "off"
  val SortersSpill: Setting = spillEvery(1000)

  def spillEvery(records: Int): Setting =
    "spark.shuffle.spill.numElementsForceSpillThreshold" -> records.toString

  /** Executors in JVMs of their own, with the compiler and the collector of this one. */
  def separateExecutors(count: Int): Seq[Setting] = {
    // Spark's launcher wants this directory, though the class path has everything.
    Files.createDirectories(Paths.get(sys.env("SPARK_HOME"), "jars"))
    val options = ManagementFactory.getRuntimeMXBean.getInputArguments.asScala.filter(_.startsWith("-XX:"))
    Seq(
      "spark.master" -> s"local-cluster[$count,1,1024]",
      "spark.executor.extraClassPath" -> sys.props("java.class.path"),
      "spark.executor.extraJavaOptions" ->
        s"${options.mkString(" ")} -Dsuites.directory=${sys.env("SPARK_HOME")}")
  }

  override def withFixture(test: NoArgTest): Outcome = {
    val outcome = super.withFixture(test)
    assert(TaskScope.fallbacks() == 0, "blocks that the row encoder failed on")
    outcome
  }

  /** Runs an application that knows nothing of Spillpack, unless the settings name it. */
  def withSpark[T](settings: Setting*)(body: Application => T): T =
    withDirectory { directory =>
      val application = new Application(directory, settings)
      try body(application)
      finally application.stop()
    }

  def withPlugin[T](settings: Setting*)(body: Application => T): T =
    withSpark(Seq(Plugin, "spark.spillpack.codec" -> codec) ++ settings: _*) { application =>
      val result = body(application)
      assert(application.usage("fallbacks") == 0)
      result
    }

  def withDirectory[T](body: Path => T): T = {
    val directory = Files.createTempDirectory(Paths.get(sys.props("suites.directory")), "test")
    try body(directory)
    finally FileUtils.deleteQuietly(directory.toFile)
  }

  /** Fails on the first row that differs, rather than print two whole results. */
  def assertSameRows(found: Seq[Any], expected: Seq[Any]): Assertion = {
    val difference = found.iterator.zip(expected.iterator).find { case (left, right) =>
      left != right
    }
    assert(difference.isEmpty)
    val (foundRows, expectedRows) = (found.size, expected.size)
    assert(foundRows == expectedRows)
  }

  /** Checks that there are files, and that their blocks are of a codec's methods, or `stock`. */
  def assertWrittenBy(name: String, files: Seq[Path], usersCodec: String = "lz4"): Assertion = {
    val own = if (name == "auto" || name == "rows") Set("rows", "zstd") else Set(name)
    val found = files.flatMap(file => Blocks.methodsIn(Files.readAllBytes(file), usersCodec)).toSet
    assert(found.exists(own), s"no block of $name in ${files.size} files")
    val ofShortBlocks = if (name == "auto") Set("none", "pglz") else Set("none")
    assert((found -- own -- ofShortBlocks).isEmpty)
  }

  /** The messages of a failure and of its causes. */
  def messages(failure: Throwable): String =
    Iterator.iterate(failure)(_.getCause).takeWhile(_ != null).mkString("\n")
}
