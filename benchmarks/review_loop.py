"""Measures what 200 answers give, from a faultless curator and from one who errs.

    python benchmarks/review_loop.py OFFERS TRUTH [--slips 0.05] [--keep FOLDER]

TRUTH has the columns seller, id and product. After a first run, each curator answers the queue's
first 50 pairs four times, with a run after each round. F1 is for merge_at=0.5, and includes the
answered pairs. It fails if the slips cost more than 0.03 of it.
"""

import argparse
import csv
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS, PER_ROUND = 4, 50
MOST_LOST = 0.03
SOME_ROWS_REFUSED = 3  # a slip can contradict earlier answers


def sortiment(home: Path, *arguments: object) -> str:
    environment = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
    done = subprocess.run(
        [Path(sys.executable).with_name("sortiment"), *map(str, arguments)],
        env=environment | {"SORTIMENT_HOME": str(home)},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode not in (0, SOME_ROWS_REFUSED):
        sys.exit(done.stderr)
    return done.stdout


def curate(home: Path, truth_file: Path, *, slips: float, seed: int) -> float:
    with truth_file.open(encoding="utf-8-sig", newline="") as file:
        truth = {(row["seller"], row["id"]): row["product"] for row in csv.DictReader(file)}
    answers = ROUNDS * PER_ROUND
    wrong = set(random.Random(seed).sample(range(answers), round(slips * answers)))
    labels = home.with_suffix(".csv")
    for first in range(0, answers, PER_ROUND):
        asked = sortiment(
            home, "export", "queue", "--kind", "match", "--limit", PER_ROUND, "-o", "-"
        )
        header, *rows = csv.reader(io.StringIO(asked.lstrip("\ufeff")))
        with labels.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*header, "match"])
            for number, row in enumerate(rows, first):
                same = truth[row[0], row[1]] == truth[row[2], row[3]]
                writer.writerow([*row, int(same != (number in wrong))])
        sortiment(home, "ingest", "labels", labels)
        sortiment(home, "run", "match")
    measured = json.loads(sortiment(home, "evaluate", truth_file, "--merge-at", 0.5, "--json"))
    standing, at_even_odds = measured["results"]
    print(
        f"{len(wrong)} wrong answers: F1 {at_even_odds['f1']:.3f}. As the products stand, "
        f"precision {standing['precision']:.3f} and recall {standing['recall']:.3f}.",
        flush=True,
    )
    return float(at_even_odds["f1"])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offers", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--slips", type=float, default=0.05, help="the share of wrong answers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder for the three installations")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        sortiment(folder / "start", "ingest", "offers", given.offers)
        sortiment(folder / "start", "run", "match")
        faultless, erring = (
            curate(
                shutil.copytree(folder / "start", folder / name),
                given.truth,
                slips=slips,
                seed=given.seed,
            )
            for name, slips in (("faultless", 0), ("erring", given.slips))
        )
    print(f"The slips cost {faultless - erring:.3f} of F1.")
    return faultless - erring <= MOST_LOST


if __name__ == "__main__":
    sys.exit(not main())
