"""Plants wrong joins and partings in true groups, imports them, and counts those that the first
items of the queue bring to a curator.

    python benchmarks/imported_groups.py OFFERS.csv TRUE-GROUPS.csv --seed 1

A planted error counts as found when an item shows an offer from each of its two sides. With
`--joins alike`, a product is joined to the one whose title is most like its own, as a
marketplace's own matching would do it; with `--joins random`, to any.
"""

import argparse
import csv
import gzip
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

Name = tuple[str, str]  # an offer's seller and id
Sides = tuple[list[Name], list[Name]]


def read_rows(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def plant(
    products: dict[str, list[Name]], titles: dict[Name, str], options: argparse.Namespace
) -> tuple[list[Sides], list[Sides]]:
    """Changes `products`, and returns the sides of each wrong join and of each wrong parting."""
    rng = random.Random(options.seed)
    parted = rng.sample(sorted(p for p in products if len(products[p]) > 1), options.errors)
    free = sorted(products.keys() - parted)
    words = TfidfVectorizer().fit_transform(titles[products[p][0]] for p in free)
    partings, joins = [], []
    for product in parted:
        offers = rng.sample(products[product], len(products[product]))
        cut = rng.randrange(1, len(offers))
        products[product], products[f"{product}-parted"] = offers[:cut], offers[cut:]
        partings.append((offers[:cut], offers[cut:]))
    taken = rng.sample(range(len(free)), options.errors)
    for one in list(taken):
        likeness = (words @ words[one].T).toarray().ravel()
        others = [at for at in range(len(free)) if at not in taken]
        alike = options.joins == "alike"
        taken.append(max(others, key=likeness.__getitem__) if alike else rng.choice(others))
        joins.append((products[free[one]], products.pop(free[taken[-1]])))
        products[free[one]] = [*joins[-1][0], *joins[-1][1]]
    return joins, partings


def queue_after_import(
    offers: Path, products: dict[str, list[Name]], *, scratch: Path, home: Path
) -> list[set[Name]]:
    groups, queue = scratch / "groups.csv", scratch / "queue.csv"
    with groups.open("w", newline="", encoding="utf-8") as file:
        rows = [(*offer, product) for product in products for offer in products[product]]
        csv.writer(file).writerows([("seller", "id", "product"), *rows])
    program = Path(__file__).parent.parent / "manage.py"
    for command in (
        ("ingest", "offers", offers),
        ("ingest", "groups", groups),
        ("run", "match"),
        ("export", "queue", "--kind", "match", "--limit", "1000000", "--output", queue),
    ):
        subprocess.run(
            [sys.executable, program, *command],
            env={**os.environ, "SORTIMENT_HOME": str(home), "DATABASE_URL": ""},
            stdout=sys.stderr,
            check=True,
        )
    return [
        {(row["left_seller"], row["left_id"]), (row["right_seller"], row["right_id"])}
        for row in read_rows(queue)
    ]


def count_found(errors: list[Sides], items: list[set[Name]]) -> int:
    return sum(any({a, b} in items for a in one for b in other) for one, other in errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offers", type=Path)
    parser.add_argument("groups", type=Path, help="the true groups: seller,id,product")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--errors", type=int, default=20, help="of each kind")
    parser.add_argument("--joins", choices=("random", "alike"), default="random")
    parser.add_argument("--first", type=int, default=100, help="items of the queue that count")
    parser.add_argument("--home", type=Path, help="a new folder in which to keep the catalog")
    options = parser.parse_args()

    titles = {(row["seller"], row["id"]): row["title"] for row in read_rows(options.offers)}
    products = defaultdict(list)
    for row in read_rows(options.groups):
        products[row["product"]].append((row["seller"], row["id"]))
    joins, partings = plant(products, titles, options)
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch, "home")
        home.mkdir()
        queue = queue_after_import(options.offers, products, scratch=Path(scratch), home=home)
    first = queue[: options.first]
    print(f"The queue has {len(queue)} items. Among the first {options.first}:")
    print(f"{count_found(joins, first)} of {len(joins)} wrong joins")
    print(f"{count_found(partings, first)} of {len(partings)} wrong partings")


if __name__ == "__main__":
    main()
