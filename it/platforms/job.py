"""A hinted hash join whose number of tasks follows from the sizes of its shuffles."""

from pyspark.sql import SparkSession


def trips(rows: int) -> str:
    return f"""(SELECT id, INT(id % 24) AS line, PMOD(HASH(id), 90) AS stop,
        TIMESTAMP_SECONDS(1700000000 + id) AS boarded FROM RANGE(0, {rows}, 1, 4))"""


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    join = spark.sql(
        f"""SELECT /*+ SHUFFLE_HASH(small) */ COUNT(*), SUM(HASH(small.*, large.*))
        FROM {trips(100_000)} small JOIN {trips(600_000)} large USING (id)"""
    )
    print(*join.collect()[0])
    spark.stop()


if __name__ == "__main__":
    main()
