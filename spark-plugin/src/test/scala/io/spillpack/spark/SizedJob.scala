package io.spillpack.spark

import org.apache.spark.SparkException

/**
 * A job in which Spark decides something by compressed sizes or by the name of its codec.
 *
 * @param settings Spark's thresholds, scaled down to the data
 * @param showsItsPoint whether stock Spark has made the decision that the job is about
 */
final class SizedJob(val name: String, settings: (String, String)*)(
    val showsItsPoint: Decisions => Boolean)(job: Application => Seq[Any]) {

  def runIn(application: Application): Decisions = {
    val conf = application.session.conf
    settings.foreach { case (key, value) => conf.set(key, value) }
    try Decisions.of(application)(job(application))
    finally settings.foreach { case (key, _) => conf.unset(key) }
  }
}

object SizedJob {

  /** The thresholds that hold for a whole application. */
  val Settings: Seq[(String, String)] = Seq(
    "spark.default.parallelism" -> "2",
    "spark.sql.shuffle.partitions" -> "32",
    "spark.sql.adaptive.coalescePartitions.parallelismFirst" -> "false",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "2k",
    "spark.driver.maxResultSize" -> "1m",
    "spark.shuffle.accurateBlockThreshold" -> "60k")

  /** Rows that shrink far more as columns than under any of Spark's codecs. */
  def trips(rows: Int, tasks: Int = 2): String =
    s"""(SELECT id, INT(id % 24) AS line, PMOD(HASH(id), 90) AS stop,
       |   TIMESTAMP_SECONDS(1700000000 + id) AS boarded,
       |   ELEMENT_AT(ARRAY('card', 'cash', 'pass'), 1 + PMOD(HASH(id, 1), 3)) AS paid
       | FROM RANGE(0, $rows, 1, $tasks))""".stripMargin

  def advisory(size: String): (String, String) =
    "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> size

  private def skewedFrom(size: String) =
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes" -> size

  private def answer(query: String)(application: Application) =
    application.sql(query).collect().toSeq

  private def join(hint: String) = answer(
    s"""SELECT $hint COUNT(*), SUM(HASH(small.*, large.*))
       |FROM ${trips(40000)} small JOIN ${trips(200000)} large USING (id)""".stripMargin) _

  /** Half the rows have one key and default values, so they shrink the most. */
  private val joinWithHotKey = answer(
    """SELECT COUNT(*), SUM(HASH(visits.*))
      |FROM (SELECT IF(id % 2 = 0, 0, id) AS visitor, IF(id % 2 = 0, 0, PMOD(HASH(id), 1000)) AS page,
      |        IF(id % 2 = 0, 'unknown', STRING(id % 97)) AS town, id DIV 7 AS second
      |      FROM RANGE(0, 240000, 1, 4)) visits
      |JOIN RANGE(0, 1000, 1, 2) ON visitor = id""".stripMargin) _

  val HintedHashJoin = new SizedJob("a hinted hash join", advisory("500k"))(decided =>
    decided.joins == Seq("ShuffledHashJoin") && decided.tasks.last >= 8)(
    join("/*+ SHUFFLE_HASH(small) */"))

  val JoinStrategy = new SizedJob(
    "a side that is too large for a hash join",
    advisory("20k"),
    "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold" -> "20k")(
    _.joins == Seq("SortMergeJoin"))(join(""))

  val SkewedJoin =
    new SizedJob("a join with a hot key", advisory("100k"), skewedFrom("200k"),
      "spark.sql.adaptive.skewJoin.skewedPartitionFactor" -> "3")(_.splits.nonEmpty)(joinWithHotKey)

  /** Beyond 2,000 partitions a status keeps the sizes of only its largest blocks. */
  val SkewAmongMany = new SizedJob(
    "a hot key among 2,001 partitions",
    advisory("200k"),
    skewedFrom("200k"),
    "spark.sql.shuffle.partitions" -> "2001")(_.splits.nonEmpty)(joinWithHotKey)

  def rebalancedWrite(size: String): SizedJob = new SizedJob("a rebalanced write", advisory(size))(_.files >= 6)({
    application =>
      val path = application.directory.resolve("rebalanced").toString
      application.sql(s"SELECT /*+ REBALANCE(id) */ * FROM ${trips(200000)}").write.parquet(path)
      answer(s"SELECT COUNT(*), SUM(HASH(*)) FROM parquet.`$path`")(application)
  })

  val LargeCollect = new SizedJob("a collect() over the limit")(_.answer == Seq("refused"))({
    application =>
      try answer(s"SELECT * FROM ${trips(100000)}")(application)
      catch {
        case refusal: SparkException if refusal.getMessage.contains("maxResultSize") => Seq("refused")
      }
  })

  /** With `--jars`, the threads of the common pool have such a class loader. */
  val ThreadWithoutOurJar = new SizedJob("a thread that does not see the jar")(_.files > 0)({
    application =>
      val thread = Thread.currentThread
      val usual = thread.getContextClassLoader
      thread.setContextClassLoader(new ClassLoader(usual) {
        override def loadClass(name: String, resolve: Boolean): Class[_] =
          if (name == classOf[SpillpackCodec].getName) throw new ClassNotFoundException(name)
          else super.loadClass(name, resolve)
      })
      try {
        application.session.range(10).write.parquet(application.directory.resolve("ten").toString)
        Seq(application.context.broadcast("shared").value)
      } finally thread.setContextClassLoader(usual)
  })

  val All: Seq[SizedJob] = Seq(HintedHashJoin, JoinStrategy, SkewedJoin, SkewAmongMany,
    rebalancedWrite("500k"), LargeCollect, ThreadWithoutOurJar)
}
