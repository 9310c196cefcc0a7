package io.spillpack.spark

import org.scalatest.DoNotDiscover

import io.spillpack.spark.SizedJob._

/** Switching the plugin on changes nothing but the bytes. */
class AsStockSuite extends ComparingSuite {
  compare("local mode", Nil)(All: _*)

  test("with planner-sizes=stored Spark plans by the bytes on disk") {
    withPlugin(Settings :+ ("spark.spillpack.codec" -> "auto"): _*) { application =>
      val byStock = HintedHashJoin.runIn(application)
      application.sql("SET `spark.spillpack.planner-sizes`=stored")
      val byStored = HintedHashJoin.runIn(application)
      assert(byStored.answer == byStock.answer)
      assert(byStored.tasks.last * 2 <= byStock.tasks.last)
    }
  }

  test("the codec class alone leaves collected results in stock's format") {
    withSpark(CodecAlone +: Settings: _*) { application =>
      assert(LargeCollect.runIn(application).answer == Seq("refused"))
    }
  }
}

/** The same where a shuffle takes another path. Only CI's full run has every job on every path. */
@DoNotDiscover
class AsStockElsewhereSuite extends ComparingSuite {
  private val serializedWriter = Seq("spark.shuffle.sort.bypassMergeThreshold" -> "0", spillEvery(25000))

  compare("a writer that spills", serializedWriter)(SkewedJoin)
  if (sys.env.get("FULL").contains("true")) {
    compare("separate executors", separateExecutors(2))(All: _*)
    compare("I/O encryption", Seq(Encryption, spillEvery(25000)))(HintedHashJoin, SkewAmongMany)
    compare("the user's zstd", Seq("spark.io.compression.codec" -> "zstd"))(rebalancedWrite("200k"))
  } else {
    compare("separate executors with I/O encryption", separateExecutors(1) :+ Encryption)(SkewedJoin)
  }
}
