package io.spillpack.spark

import org.scalatest.DoNotDiscover

import io.spillpack.spark.SizedJob.{advisory, trips}

/** Iceberg and Delta size their files by the shuffle. They are on the class path of Spark 3.5.10. */
@DoNotDiscover
class LakehouseSuite extends ComparingSuite {
  private val Trips = trips(120000)

  private def writing(name: String, table: String, settings: Setting*)(statements: String*) =
    new SizedJob(name, settings: _*)(_.files >= 5)({ application =>
      application.session.conf.set("spark.sql.catalog.lake.warehouse", s"${application.directory}")
      statements.foreach(application.sql)
      application.sql(s"SELECT COUNT(*), SUM(HASH(*)) FROM $table").collect().toSeq
    })

  private val icebergSize = "TBLPROPERTIES ('write.spark.advisory-partition-size-bytes' = '400000')"

  compare(
    "Iceberg",
    Seq(
      "spark.sql.extensions" -> "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
      "spark.sql.catalog.lake" -> "org.apache.iceberg.spark.SparkCatalog",
      "spark.sql.catalog.lake.type" -> "hadoop",
      advisory("400k")))(
    writing("a partitioned write", "lake.trips")(
      s"CREATE TABLE lake.trips USING iceberg PARTITIONED BY (line) $icebergSize AS SELECT * FROM $Trips"),
    writing("MERGE", "lake.trips")(
      s"""MERGE INTO lake.trips old USING ${trips(150000)} new ON old.id = new.id
         |WHEN MATCHED THEN UPDATE SET stop = new.stop + 1
         |WHEN NOT MATCHED THEN INSERT *""".stripMargin),
    writing("an ordered write", "lake.ordered")(
      s"CREATE TABLE lake.ordered USING iceberg $icebergSize AS SELECT * FROM ${trips(0)}",
      "ALTER TABLE lake.ordered WRITE ORDERED BY boarded",
      s"INSERT INTO lake.ordered SELECT * FROM $Trips"))

  compare(
    "Delta",
    Seq(
      "spark.sql.extensions" -> "io.delta.sql.DeltaSparkSessionExtension",
      "spark.sql.catalog.spark_catalog" -> "org.apache.spark.sql.delta.catalog.DeltaCatalog",
      "spark.databricks.delta.snapshotPartitions" -> "1"))(
    writing(
      "an optimized write",
      "trips",
      "spark.databricks.delta.optimizeWrite.enabled" -> "true",
      "spark.databricks.delta.optimizeWrite.numShuffleBlocks" -> "128",
      "spark.databricks.delta.optimizeWrite.binSize" -> "1m")(
      s"CREATE TABLE trips USING delta AS SELECT * FROM ${trips(300000, tasks = 64)}"))

  test("Delta and Iceberg store the order of a merge join, although hashing is preferred") {
    withPlugin(
      "spark.spillpack.hash-join" -> "prefer",
      "spark.sql.extensions" -> "io.delta.sql.DeltaSparkSessionExtension",
      "spark.sql.catalog.spark_catalog" -> "org.apache.spark.sql.delta.catalog.DeltaCatalog",
      "spark.sql.catalog.lake" -> "org.apache.iceberg.spark.SparkCatalog",
      "spark.sql.catalog.lake.type" -> "hadoop",
      "spark.sql.shuffle.partitions" -> "1") { application =>
      val lake = application.directory.resolve("lake")
      application.session.conf.set("spark.sql.catalog.lake.warehouse", lake.toString)
      val join = application.sql(
        "SELECT * FROM (SELECT id * 37 % 100 AS k FROM RANGE(0, 1000, 1, 2)) " +
          "JOIN (SELECT id * 13 % 100 AS k FROM RANGE(0, 100, 1, 2)) USING (k)")
      assert(join.queryExecution.executedPlan.toString.contains("HybridHashJoin"))
      join.write.format("delta").save(lake.resolve("delta").toString)
      join.writeTo("lake.joined").using("iceberg").create()
      for (table <- Seq("delta", "joined/data")) {
        val keys = application.session.read.parquet(s"$lake/$table/*.parquet").collect().toList.map(_.getLong(0))
        assert(keys.size == 1000 && keys == keys.sorted, table)
      }
    }
  }
}
