"""Holds a run of job.py with the plugin to one without, by their answers and event logs.

Arguments: the names of the two runs, and whether the shuffles must be `smaller` or the `same`.
"""

import json
import sys
from pathlib import Path

TOLERANCE = 0.25


def tasks_and_bytes(run: str) -> tuple[list[int], int]:
    [log] = Path(run).glob("[!.]*")
    tasks, written = [], 0
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerStageCompleted":
            tasks.append(event["Stage Info"]["Number of Tasks"])
        elif event["Event"] == "SparkListenerTaskEnd":
            assert event["Task End Reason"]["Reason"] == "Success", event
            shuffle = event["Task Metrics"]["Shuffle Write Metrics"]
            written += shuffle["Shuffle Bytes Written"]
    print(f"{run}: tasks {sorted(tasks)}, {written} bytes")
    return sorted(tasks), written


def main(stock: str, ours: str, size: str) -> None:
    expected, found = (Path(f"{run}.answer").read_text() for run in (stock, ours))
    assert expected.startswith("100000 ") and found == expected, (expected, found)
    stock_tasks, stock_bytes = tasks_and_bytes(stock)
    our_tasks, our_bytes = tasks_and_bytes(ours)
    assert max(stock_tasks) > 4, "the join's tasks do not depend on sizes"
    for theirs, mine in zip(stock_tasks, our_tasks, strict=True):
        assert abs(mine - theirs) <= TOLERANCE * theirs
    if size == "smaller":
        assert our_bytes < stock_bytes / 2
    else:
        assert our_bytes == stock_bytes


if __name__ == "__main__":
    main(*sys.argv[1:])
