"""Runs grouped pandas functions over sorts that spill, and compares them with stock's.

Each group reaches Python as a run of sorted rows, so a wrong order would split it.
"""

import pandas
from pyspark.sql import DataFrame, Row, SparkSession

GROUPS = 40


def summarize(group: pandas.DataFrame) -> pandas.DataFrame:
    texts = ",".join(group.sort_values("id")["text"])
    return pandas.DataFrame({"key": [group["key"].iloc[0]], "texts": [texts]})


def count_both(left: pandas.DataFrame, right: pandas.DataFrame) -> pandas.DataFrame:
    return pandas.DataFrame({"left": [left["id"].sum()], "right": [right["id"].sum()]})


def results(spark: SparkSession, enabled: bool) -> list[list[Row]]:
    spark.conf.set("spark.spillpack.enabled", enabled)

    def table(rows: int) -> DataFrame:
        key = f"CONCAT('group number ', PMOD(HASH(id), {GROUPS})) AS key"
        return spark.range(0, rows, 1, 2).selectExpr("id", key, "HEX(id) AS text")

    queries = [
        table(30000)
        .groupBy("key")
        .applyInPandas(summarize, "key string, texts string"),
        table(30000)
        .groupBy("key")
        .cogroup(table(9000).groupBy("key"))
        .applyInPandas(count_both, "left long, right long"),
    ]
    found = [query.collect() for query in queries]
    for query in queries:
        plan = query._jdf.queryExecution().executedPlan().toString()
        assert ("SpillpackSort" in plan) == enabled, plan
    return found


def main() -> None:
    spark = (
        SparkSession.builder.config("spark.sql.shuffle.partitions", 2)
        .config("spark.sql.adaptive.enabled", False)
        .config("spark.shuffle.spill.numElementsForceSpillThreshold", 4000)
        .getOrCreate()
    )
    ours = results(spark, enabled=True)
    assert [len(rows) for rows in ours] == [GROUPS, GROUPS]
    assert ours == results(spark, enabled=False)
    spark.stop()


if __name__ == "__main__":
    main()
