"""Times `run match` after 50 answers, in a home that has had its first run.

    python benchmarks/answers.py TRUE-PRODUCTS.csv [--worker]

With a worker, the run of a large catalog ends sooner, and the time until that is idle is given too.
In a catalog that was enlarged by copying, an id is the original's, a hyphen and the copy's number.
"""

import csv
import os
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from scale import is_idle, running, timed, wait_until

ANSWERS = 50
PAIR = "left_seller", "left_id", "right_seller", "right_id"


def answer(truth_file: str) -> None:
    with Path(truth_file).open(newline="") as file:
        truth = {(row["seller"], row["id"]): row["product"] for row in csv.DictReader(file)}

    def product(seller: str, name: str) -> tuple[str, str]:
        original, _, copy = name.rpartition("-")
        return (
            (truth[seller, name], "")
            if (seller, name) in truth
            else (truth[seller, original], copy)
        )

    with TemporaryDirectory() as folder:
        path = Path(folder, "questions.csv")
        timed("export", "queue", "--kind", "match", "-o", str(path))
        with path.open(newline="") as file:
            asked = [[row[name] for name in PAIR] for row in csv.DictReader(file)]
        # The truth says nothing of the offers that `scale.py fresh` adds.
        sellers = {seller for seller, _ in truth}
        pairs = [pair for pair in asked if sellers.issuperset(pair[::2])][:ANSWERS]
        with path.open("w", newline="") as file:
            rows = ([*pair, int(product(*pair[:2]) == product(*pair[2:]))] for pair in pairs)
            csv.writer(file).writerows([[*PAIR, "match"], *rows])
        timed("ingest", "labels", str(path))


def main(truth_file: str, *, worker: bool) -> None:
    from jobs.presence import live_workers

    with running("worker") if worker else nullcontext():
        wait_until(lambda: not worker or (live_workers() and is_idle()))
        answer(truth_file)
        started = time.monotonic()
        print("run match:", timed("run", "match"), flush=True)
        if worker:
            wait_until(is_idle)
            print(f"all done: {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    os.environ["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    django.setup()
    main(sys.argv[1], worker="--worker" in sys.argv[2:])
