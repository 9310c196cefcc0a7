package io.spillpack.spark.shuffle

import java.nio.ByteBuffer
import java.nio.file.{Files, Path}

import org.apache.spark.ShufflePrivates
import org.scalatest.{Assertion, Outcome}

import io.spillpack.spark.{Application, Disk, SparkSuite}

/** The base of the suites of our own shuffle writer and reader. */
abstract class ExchangeSuite extends SparkSuite {
  val NoBypass: Setting = "spark.shuffle.sort.bypassMergeThreshold" -> "0"
  val OneTask: Setting = "spark.master" -> "local[1]"

  def memory(mebibytes: Int): Seq[Setting] = Seq(
    "spark.testing.memory" -> (mebibytes << 20).toString,
    "spark.testing.reservedMemory" -> "0",
    "spark.memory.fraction" -> "1")

  def offHeap(mebibytes: Int): Seq[Setting] =
    Seq("spark.memory.offHeap.enabled" -> "true", "spark.memory.offHeap.size" -> s"${mebibytes}m")

  override def withFixture(test: NoArgTest): Outcome = {
    WatchedStorage.calls.clear()
    super.withFixture(test)
  }

  /** Under the codec `stock` Spark's writer would run, so the default codec takes its place. */
  def withOurWriter[T](settings: Setting*)(body: Application => T): T = {
    val ours = Seq(
      "spark.spillpack.codec" -> codec.replace("stock", "auto"),
      "spark.unsafe.exceptionOnMemoryLeak" -> "true")
    withPlugin(ours ++ settings: _*) { application =>
      val result = body(application)
      assertNothingLeft(application)
      result
    }
  }

  def assertNothingLeft(application: Application): Assertion = {
    assert(ShufflePrivates.executionMemory == 0)
    assert(application.temporaryFiles.isEmpty)
    assert(Disk.files(application.directory, "shuffle_.*\\.data\\..+").isEmpty)
  }

  def assertMoves(exchange: Exchange, application: Application, before: Long => Unit = _ => ()): Assertion =
    assertSameRows(exchange.read(exchange.in(application, before)), exchange.expected)

  /** The numbers in the index or the checksum file that goes with a data file. */
  def numbersBeside(data: Path, suffix: String, application: Application): Seq[Long] = {
    val name = data.getFileName.toString.stripSuffix("data") + suffix
    val numbers = ByteBuffer.wrap(Files.readAllBytes(Disk.files(application.directory, name).head)).asLongBuffer
    List.fill(numbers.remaining)(numbers.get)
  }

  def partitionsOf(data: Path, application: Application): Seq[Array[Byte]] = {
    val bytes = Files.readAllBytes(data)
    val offsets = numbersBeside(data, "index", application).map(_.toInt)
    offsets.zip(offsets.tail).map { case (from, until) => bytes.slice(from, until) }
  }
}
