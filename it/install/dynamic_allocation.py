"""Reads a shuffle from the external shuffle service, after its writers have been released."""

import time

from pyspark import SparkContext

ROWS = 200_000
KEYS = 1_000


def wait_until_no_executor_is_left(spark: SparkContext) -> None:
    deadline = time.monotonic() + 300
    while not spark._jsc.sc().getExecutorIds().isEmpty():
        assert time.monotonic() < deadline, "the idle executors were never released"
        time.sleep(0.1)


def main() -> None:
    with SparkContext() as spark:
        mapped = spark.accumulator(0)

        def pair(number: int) -> tuple[int, int]:
            mapped.add(1)
            return number % KEYS, number

        pairs = spark.range(ROWS, numSlices=2).map(pair).partitionBy(2)
        assert pairs.count() == ROWS
        wait_until_no_executor_is_left(spark)

        assert sorted(pairs.collect()) == sorted(
            (row % KEYS, row) for row in range(ROWS)
        )
        assert mapped.value == ROWS, (
            "the shuffle was written again, instead of being served"
        )


if __name__ == "__main__":
    main()
