package io.spillpack.spark

/** The base of suites that hold what Spark decides with the plugin to what it decides without. */
abstract class ComparingSuite extends SparkSuite {
  private val Tolerance = 0.25

  /**
   * Adds a test for each job. All of them run in one application on stock Spark, and in one with
   * the plugin.
   */
  def compare(place: String, settings: => Seq[Setting])(jobs: SizedJob*): Unit = {
    def runAll(application: Application) = jobs.map(_.runIn(application))
    lazy val stock = withSpark(SizedJob.Settings ++ settings: _*)(runAll)
    lazy val ours = withPlugin(SizedJob.Settings ++ settings: _*)(runAll)
    for ((job, index) <- jobs.zipWithIndex)
      test(s"$place: ${job.name}") {
        info(s"stock: ${stock(index)}")
        info(s"Spillpack: ${ours(index)}")
        assert(job.showsItsPoint(stock(index)))
        assertAsStock(ours(index), stock(index))
      }
  }

  private def assertAsStock(ours: Decisions, stock: Decisions) = {
    // No partition is reported as smaller than it is on disk, so `none` may give more tasks.
    def isNear(found: Int, expected: Int) =
      (found - expected).abs <= Tolerance * expected || codec == "none" && found > expected
    assertSameRows(ours.answer, stock.answer)
    assert(ours.joins == stock.joins)
    assert(stock.splits.subsetOf(ours.splits))
    assert(ours.tasks.corresponds(stock.tasks)(isNear))
    assert(isNear(ours.files, stock.files))
    if (codec == "auto" && stock.shuffleBytes > 0)
      assert(ours.shuffleBytes < stock.shuffleBytes, "Spillpack did not compress")
  }
}
