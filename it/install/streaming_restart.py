"""Gives a stateful streaming query one more file, and checks its sorted counts after a restart.

Arguments: the directory of the input and the checkpoint, and `on` or `gone`, as the jar must be.
"""

import sys
from pathlib import Path

from pyspark.sql import SparkSession

WORDS = [f"word{number}" for number in range(500)]
REPEATS = 20


def main(directory: Path, plugin_is_on: bool) -> None:
    source = directory / "input"
    source.mkdir(parents=True, exist_ok=True)
    files = len(list(source.iterdir())) + 1
    (source / f"{files}.txt").write_text("\n".join(WORDS * REPEATS))

    spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 2).getOrCreate()
    query = (
        spark.readStream.text(str(source))
        .groupBy("value")
        .count()
        .orderBy("value", ascending=False)
        .writeStream.outputMode("complete")
        .format("memory")
        .queryName("counts")
        .option("checkpointLocation", str(directory / "checkpoint"))
        .trigger(availableNow=True)
        .start()
    )
    query.awaitTermination()

    # Only the new file was read, so the rest of each count came from the stored state.
    assert (
        sum(batch["numInputRows"] for batch in query.recentProgress)
        == len(WORDS) * REPEATS
    )
    counts = [tuple(row) for row in spark.table("counts").collect()]
    assert counts == [(word, files * REPEATS) for word in sorted(WORDS, reverse=True)]
    plan = query._jsq.explainInternal(False)
    assert ("SpillpackSort" in plan) == plugin_is_on, plan
    settings = spark.sparkContext.getConf().getAll()
    plugins = [value for key, value in settings if key.startswith("spark.plugins")]
    assert any("SpillpackPlugin" in named for named in plugins) == plugin_is_on, plugins
    spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "on")
