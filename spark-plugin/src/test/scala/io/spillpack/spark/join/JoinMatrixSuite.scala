package io.spillpack.spark.join

import org.scalatest.DoNotDiscover

/** Every type of join and of key, in each way that Spark can run it, against the merge join. */
@DoNotDiscover
class JoinMatrixSuite extends JoinSuite {
  private val ways =
    for (adaptive <- Seq("true", "false"); codegen <- Seq("true", "false"))
      yield Seq(Adaptive -> adaptive, Codegen -> codegen)

  private val offHeap =
    Seq("spark.memory.offHeap.enabled" -> "true", "spark.memory.offHeap.size" -> "1m")

  for ((place, settings, spills) <- Seq(
      ("in memory", memory(64 * 1024), false),
      ("spilling from the heap", memory(1024), true),
      ("spilling from off the heap", memory(1024) ++ offHeap, true)))
    test(s"each type of join, $place") {
      withPlugin(settings: _*) { application =>
        createTables(application)
        val conditions = Seq("l.k = r.k", s"l.k = r.k AND ${JoinCases.Condition}")
        for (on <- conditions; query <- JoinCases.types(on)) withClue(query) {
          val expected = reference(application, query).rows.sorted
          for (way <- ways) withSession(application, Prefer +: way: _*) {
            val ran = new Ran(application.sql(query))
            assertSameRows(ran.rows.sorted, expected)
            assert(ran.hybrids.size == 1)
            // Without the condition, a join that returns no pairs holds only the keys.
            assert(ran.spilled == spills || !query.contains("r.pad"))
          }
        }
      }
    }

  test("each type of key") {
    withPlugin(memory(1024): _*) { application =>
      createTables(application)
      for (on <- JoinCases.keys(application.context.version)) {
        val ran = checked(application, JoinCases.fullJoin(on), Prefer)
        assert(ran.spilled || on.contains("COLLATE") && ran.hybrids.isEmpty, on)
      }
    }
  }

  test("collated columns") {
    withPlugin(memory(1024): _*) { application =>
      createTables(application)
      val ignoringCase = Seq("COLLATE UTF8_LCASE", "COLLATE UNICODE_CI")
      // Collations came with Spark 4.0, and those that trim with 4.1.
      val collations = application.context.version.take(3) match {
        case "3.5" => Seq("")
        case "4.0" => ignoringCase
        case _ => ignoringCase :+ "COLLATE UTF8_BINARY_RTRIM"
      }
      for (collation <- collations) {
        val key = s"(IF(id % 2 = 0, 'key ', 'KEY ') || k || REPEAT(' ', INT(id % 3))) $collation"
        def side(name: String) = s"(SELECT id, $key AS k, pad FROM $name) $name"
        val query = s"SELECT l.id, r.id, HASH(l.pad, r.pad) FROM ${side("l")} " +
          s"FULL JOIN ${side("r")} ON l.k = r.k"
        assert(checked(application, query, Prefer).spilled)
      }
    }
  }

  test("a key that is larger than memory on both sides") {
    withPlugin(memory(512): _*) { application =>
      createTables(application)
      val on = "IF(l.id < 1500, 0, l.k) = IF(r.id < 1500, 0, r.k) AND " +
        "(l.id * 31 + r.id + OCTET_LENGTH(l.pad) * OCTET_LENGTH(r.pad)) % 2003 = 0"
      for (query <- JoinCases.types(on)) {
        assert(checked(application, query, Prefer).spilled)
      }
    }
  }

  test("partitions that were split as skewed") {
    val splits = Seq(
      "spark.sql.shuffle.partitions" -> "5",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "20k",
      "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes" -> "20k",
      "spark.sql.adaptive.skewJoin.skewedPartitionFactor" -> "2")
    withPlugin(memory(512) ++ splits: _*) { application =>
      createTables(application)
      val skewed = "(SELECT id, IF(id % 4 > 0, 2000, k) AS k, pad FROM l) l"
      for (kind <- Seq("INNER", "LEFT"); hint <- Seq("/*+ SHUFFLE_HASH(r) */", "")) {
        val query = s"SELECT $hint $Columns FROM $skewed $kind JOIN r ON l.k = r.k"
        val ran = checked(application, query, Prefer)
        assert(ran.hybrids.map(_.nodeName) == Seq("HybridHashJoin(skew=true)"))
        assert(ran.spilled)
      }
    }
  }

  test("one task with two joins, two sorts and two aggregations") {
    withPlugin(memory(2048): _*) { application =>
      createTables(application)
      val query = """SELECT k, id, COUNT(*), MAX(HASH(a, b, c)), SUM(n) FROM (
        |  SELECT l.k, l.id, l.pad AS a, r.pad AS b, g.pad AS c, n + place AS n
        |  FROM (SELECT *, RANK() OVER (PARTITION BY k ORDER BY id) AS place FROM l) l
        |  JOIN r ON l.k = r.k
        |  JOIN (SELECT k, pad, COUNT(*) AS n FROM (SELECT * FROM r DISTRIBUTE BY k) GROUP BY k, pad) g
        |    ON l.k = g.k)
        |GROUP BY k, id, a SORT BY a""".stripMargin
      for (way <- ways) {
        val ran = checked(application, query, Prefer +: way: _*)
        assert(ran.hybrids.size == 2 && ran.spilled)
      }
    }
  }

  test("a condition with a subquery, and a scalar subquery that is a join") {
    withPlugin(memory(1024): _*) { application =>
      createTables(application)
      val limited = s"$HashJoin AND l.id + r.id > (SELECT MAX(id) FROM r)"
      for (way <- ways) assert(checked(application, limited, way: _*).spilled)
      if (!application.context.version.startsWith("3.")) {
        val scalar = "SELECT id, HASH(pad, (SELECT /*+ SHUFFLE_HASH(r) */ pad FROM r WHERE r.? = l.k)) FROM l"
        val hashes = "spark.sql.join.forceApplyShuffledHashJoin" -> "true"
        assert(checked(application, scalar.replace("?", "id"), hashes).rows.size == 6000)
        val failure = intercept[Exception](application.sql(scalar.replace("?", "k")).collect())
        assert(messages(failure).contains("SCALAR_SUBQUERY_TOO_MANY_ROWS"))
      }
    }
  }

  test("executors in JVMs of their own") {
    withPlugin(memory(1024) ++ separateExecutors(1) :+ ("spark.testing" -> "true"): _*) { application =>
      createTables(application)
      assert(checked(application, HashJoin).spilled)
    }
  }
}
