"""A join that shuffles and spills. The job knows nothing of Spillpack: spark-submit turns it on.

spark-submit --jars spark-plugin/target/spillpack-spark-*.jar \\
    --conf spark.plugins=io.spillpack.spark.SpillpackPlugin examples/spark/spilling_join.py

Near the end of the log, the line "Spillpack summary" gives the bytes before and after compression.
"""

from pyspark.sql import SparkSession

ORDERS = 100_000
ITEMS_PER_ORDER = 3


def main() -> None:
    spark = (
        SparkSession.builder.appName("Spilling join")
        # Makes this small join behave as a large one does: no broadcast, and sorts that spill.
        .config("spark.sql.autoBroadcastJoinThreshold", -1)
        .config("spark.shuffle.spill.numElementsForceSpillThreshold", 40_000)
        .config("spark.sql.shuffle.partitions", 4)
        .getOrCreate()
    )
    orders = spark.range(ORDERS).selectExpr(
        "id AS order_id",
        "elt(1 + int(id % 4), 'north', 'east', 'south', 'west') AS region",
    )
    items = spark.range(ORDERS * ITEMS_PER_ORDER).selectExpr(
        f"id DIV {ITEMS_PER_ORDER} AS order_id", "1 + id % 5 AS quantity"
    )
    totals = items.join(orders, "order_id").groupBy("region").sum("quantity")
    for region, quantity in sorted(totals.collect()):
        print(f"{region}: {quantity} sold")
    spark.stop()


if __name__ == "__main__":
    main()
