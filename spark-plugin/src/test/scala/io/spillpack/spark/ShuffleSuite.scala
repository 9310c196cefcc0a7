package io.spillpack.spark

import org.apache.spark.{HashPartitioner, ShuffleDependency, SparkEnv}
import org.apache.spark.rdd.RDD
import org.apache.spark.storage.{RDDBlockId, StorageLevel}

import io.spillpack.spark.Workloads._

/** Spark's three shuffle writers and ours, and the shortcuts that Spark allows only to its own codecs. */
class ShuffleSuite extends SparkSuite {
  private val NoBypass = "spark.shuffle.sort.bypassMergeThreshold" -> "0"

  private def repartitioned(application: Application) =
    pairs(application).partitionBy(new HashPartitioner(5))

  private def handleOf(rows: RDD[_]): String = rows.dependencies.head match {
    case shuffle: ShuffleDependency[_, _, _] => shuffle.shuffleHandle.getClass.getSimpleName
    case narrow => handleOf(narrow.rdd)
  }

  private def shuffles(name: String, handle: String, settings: Setting*)(
      job: Application => RDD[_]): Unit =
    test(name) {
      def run(application: Application) = {
        val rows = job(application)
        assert(handleOf(rows) == handle)
        rows.map(_.toString).collect().toSeq
      }
      val expected = withSpark(settings: _*)(run)
      withPlugin(settings: _*) { application =>
        assertSameRows(run(application), expected)
        assertWrittenBy(codec, application.shuffleFiles, settings.toMap.getOrElse("spark.io.compression.codec", "lz4"))
        if (!name.contains("slow merge"))
          assert(application.usage("shuffle.storedBytes") == Disk.size(application.shuffleFiles))
      }
    }

  private def sqlRows(application: Application) =
    application.sql(s"SELECT /*+ REPARTITION(5, account) */ * FROM $Events").rdd

  shuffles("our writer in the bypass writer's place", "BypassMergeSortShuffleHandle")(sqlRows)
  shuffles("bypass writer, Kryo", "BypassMergeSortShuffleHandle", Kryo)(repartitioned)
  shuffles("our writer in the serialized writer's place", "SerializedShuffleHandle", NoBypass, SortersSpill)(
    sqlRows)
  shuffles("serialized writer, Kryo", "SerializedShuffleHandle", Kryo, NoBypass)(repartitioned)
  shuffles("sort writer, Java serialization", "BaseShuffleHandle", SortersSpill)(rddReduction)
  shuffles(
    "sort writer without checksums",
    "BaseShuffleHandle",
    "spark.shuffle.checksum.enabled" -> "false")(rddReduction)

  test("the serialized writer merges its spills without recompressing them") {
    val log = Log.during {
      withPlugin(Kryo, NoBypass, SortersSpill) { application =>
        assert(repartitioned(application).count() == Rows)
        assert(application.spillBytes > 0)
        assert(application.usage("spill.rawBytes") == 0, "they are shuffle data")
      }
    }
    assert(log.exists(_.contains("fast merge")))
    assert(!log.exists(_.contains("slow merge")))
  }

  for (
    setting <- Seq(
      "spark.shuffle.unsafe.fastMergeEnabled" -> "false",
      "spark.io.compression.codec" -> classOf[DeflateCodec].getName)
  )
    shuffles(s"the slow merge, with ${setting._2}", "SerializedShuffleHandle", Kryo, NoBypass, SortersSpill, setting)(
      repartitioned)

  test("the driver reads a compressed cached block") {
    withPlugin("spark.rdd.compress" -> "true") { application =>
      val cached = pairs(application).persist(StorageLevel.DISK_ONLY)
      val expected = cached.glom().first().toSeq
      assertWrittenBy(codec, application.cacheFiles)
      val block = SparkEnv.get.blockManager.get[(Int, String)](RDDBlockId(cached.id, 0))
      assertSameRows(block.get.data.toList, expected)
    }
  }

  test("adjacent blocks are fetched as one, as under stock") {
    val ManyPartitions = "spark.sql.shuffle.partitions" -> "50"
    val OneTask = "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "64m"
    def fetched(application: Application) = {
      val rows = application.sql(s"SELECT * FROM $Events DISTRIBUTE BY id").collect()
      (application.blocksFetched, rows.map(_.toString).toSeq)
    }
    val (stockBlocks, expected) = withSpark(ManyPartitions, OneTask)(fetched)
    val (blocks, rows) = withPlugin(ManyPartitions, OneTask)(fetched)
    assertSameRows(rows, expected)
    assert(blocks == stockBlocks)
    assert(blocks == 2, "one for each map task")
  }

  test("cached blocks are compressed, and broadcasts and collected results left alone") {
    val settings = Seq("spark.rdd.compress" -> "true")
    def run(application: Application): Seq[String] = {
      val names = application.context.broadcast((0 until 1499).map(account => s"name-$account"))
      val cached = pairs(application)
        .map { case (account, customer) => s"${names.value(account)} $customer" }
        .persist(StorageLevel.DISK_ONLY)
      assert(cached.count() == Rows)
      val joined =
        application.sql(s"SELECT /*+ BROADCAST(b) */ * FROM $Events a JOIN $Events b USING (id)")
      cached.collect().toSeq ++ joined.collect().map(_.toString)
    }
    val expected = withSpark(settings: _*)(run)
    for (route <- Seq(Seq(Plugin), Seq(Plugin, CodecAlone)))
      withPlugin(route ++ settings: _*) { application =>
        assertSameRows(run(application), expected)
        assertWrittenBy(codec, application.cacheFiles)
        assert(application.usage("other.storedBytes") == Disk.size(application.cacheFiles))
        assert(application.usage("shuffle.rawBytes") + application.usage("spill.rawBytes") == 0)
      }
  }
}
