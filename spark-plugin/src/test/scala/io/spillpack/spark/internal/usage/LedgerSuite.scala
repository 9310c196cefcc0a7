package io.spillpack.spark.internal.usage

import scala.jdk.CollectionConverters._

import io.spillpack.Statistics
import io.spillpack.internal.count.Counters
import io.spillpack.spark.SparkSuite
import io.spillpack.spark.internal.dryrun.Estimate

/** The driver's account, fed by hand. */
class LedgerSuite extends SparkSuite {
  private def task(stage: Int, partition: Int, bytes: Int): TaskUsage = {
    val shuffle = new Statistics
    Counters.of(shuffle).countEncoded("lz4", bytes, bytes, 1)
    val usage = Usage.Kind.SHUFFLE.of(shuffle, 0, 0, Estimate.NONE).plus(Usage.measured(shuffle, new Statistics, bytes.toLong))
    new TaskUsage(stage, partition, usage)
  }

  test("of two speculative attempts that both succeed, one counts") {
    val ledger = new Ledger(10)
    Seq(task(1, 0, 100), task(1, 1, 30), task(1, 0, 100), task(2, 0, 5)).foreach(ledger.record)
    assert(ledger.usageOf(1).get("shuffle.rawBytes") == 130)
    assert(ledger.total.get("shuffle.rawBytes") == 135)
    assert(ledger.total.get("spill.peakDiskBytes") == 100)
  }

  test("a stage keeps its dry run apart, in figures of today and of release 0.2.0") {
    def summary(figures: (String, Long)*) =
      Figures.saving(Usage.of(figures.map { case (name, bytes) => s"spill.$name" -> Long.box(bytes) }.toMap.asJava))
    assert(
      summary("rawBytes" -> 4000, "storedBytes" -> 600, "stockBytes" -> 1000, "dryRunStockBytes" -> 400, "dryRunBytes" -> 300) ==
        "Spillpack saved an estimated 400.0 B, or 67% of the 600.0 B that your own codec would have written. In the stages" +
        " that were dry runs, it would have saved an estimated 100.0 B, or 25% of the 400.0 B that your own codec wrote.")
    assert(
      summary("rawBytes" -> 4000, "storedBytes" -> 400, "stockBytes" -> 400, "dryRunBytes" -> 300) ==
        "Dry run: Spillpack would have saved an estimated 100.0 B, or 25% of the 400.0 B that your own codec wrote.")
  }

  test("old stages are dropped as in Spark's UI, and stay in the total") {
    val ledger = new Ledger(2)
    withSpark() { application =>
      application.context.addSparkListener(ledger)
      for (stage <- 0 until 4) {
        ledger.record(task(stage, 0, 10))
        application.context.parallelize(Seq(stage), 1).count()
      }
      assert(application.stages.size == 4)
    }
    assert(ledger.stages.asScala.map(_.id) == Seq(3, 2))
    assert(ledger.total.get("shuffle.rawBytes") == 40)
  }
}
