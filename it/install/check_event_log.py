"""Checks by its event log that an application shuffled and spilled through Spillpack."""

import json
import sys
from collections import Counter
from pathlib import Path


def main(directory: Path) -> None:
    [log] = directory.iterdir()
    executors = set()
    totals: Counter[str] = Counter()
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerTaskEnd":
            assert event["Task End Reason"]["Reason"] == "Success", event[
                "Task End Reason"
            ]
            executors.add(event["Task Info"]["Executor ID"])
        elif event["Event"] == "SparkListenerStageCompleted":
            for accumulator in event["Stage Info"]["Accumulables"]:
                if accumulator["Name"].endswith(("Bytes", "bytesWritten", "fallbacks")):
                    totals[accumulator["Name"]] += int(accumulator["Value"])

    assert executors and "driver" not in executors, executors
    assert totals["spillpack.fallbacks"] == 0, "the row encoder failed"
    for kind in ("shuffle", "spill"):
        raw, stored = (
            totals[f"spillpack.{kind}.{name}Bytes"] for name in ("raw", "stored")
        )
        print(f"{kind}: {raw} bytes as {stored}")
        assert 0 < stored < raw / 4
    # Spark's own count shows that the files hold our bytes, and not only our counters.
    written = totals["internal.metrics.shuffle.write.bytesWritten"]
    assert written == totals["spillpack.shuffle.storedBytes"], written


if __name__ == "__main__":
    main(Path(sys.argv[1]))
