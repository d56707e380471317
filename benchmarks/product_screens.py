"""Counts the duplicates that 100 product screens remove, and those that 100 single pairs do.

    python benchmarks/product_screens.py HOME TRUTH

HOME is an embedded installation after `sortiment run match`, and is left as it is. TRUTH has the
columns seller, id and product. A faultless curator works on two copies of HOME: on one at the desk
as it opens, and on the other in its view of single pairs. No run comes between the answers.

The pairs that the desk serves between its screens, and questions about a single product, which
can remove nothing, are answered too but counted apart. It fails below four times as many.
"""

import argparse
import csv
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

QUESTIONS = 100
LEAST_RATIO = 4

Answered = list[tuple[str, int]]  # the kind of each question, and the duplicates that it removed


def curate(home: Path, truth_file: Path, counted: str) -> Answered:
    """Until there are enough answers of the counted kind, "screen" or "pair"."""
    os.environ.update(SORTIMENT_HOME=str(home), DJANGO_SETTINGS_MODULE="sortiment.settings")
    import django

    django.setup()
    from django.core.management import call_command

    from access.models import User
    from catalog.models import Offer, Product
    from matcher import names
    from reviews import services, stamps
    from reviews.desk.serving import next_question
    from reviews.filters import SINGLY, Filters
    from reviews.registry import queue_for

    call_command("migrate", verbosity=0)
    with truth_file.open(encoding="utf-8-sig", newline="") as file:
        named = {(row["seller"], row["id"]): row["product"] for row in csv.DictReader(file)}
    offers = Offer.objects.values_list("pk", "seller__name", "external_id")
    truth = {pk: named[seller, name] for pk, seller, name in offers}

    def verdict(pair: tuple[int, ...]) -> str:
        return names.SAME if truth[pair[0]] == truth[pair[1]] else names.DIFFERENT

    queue, curator = queue_for(names.QUEUE), User.objects.create(username="scripted curator")
    filters = Filters(view="" if counted == "screen" else SINGLY)
    products, answered = Product.objects.filter(redirect_to=None), Answered()
    while sum(kind == counted for kind, _ in answered) < QUESTIONS:
        shown, before = next_question(queue, curator, filters), products.count()
        if (item := shown["item"]) is None:
            break
        if "screen" in shown:
            kind = "screen"
            rows = [f"{line.token}:{verdict(line.candidate.pair)}" for line in shown["lines"]]
            queue.settle_screen(item, curator, rows, stamps.stamps_of([item.pk]))
        else:
            left, right = (side.offer.product_id for side in shown["sides"])
            kind = "check" if left == right else "pair"
            services.record_decision(item_id=item.pk, curator=curator, verdict=verdict(item.offers))
        answered.append((kind, before - products.count()))
    return answered


def removed_by(counted: str, home: Path, truth: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(home, Path(folder, "home"))
        # Django is set up once in a process, for one home.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            answered = pool.apply(curate, (copy, truth, counted))
    questions, removed = Counter(kind for kind, _ in answered), Counter[str]()
    for kind, duplicates in answered:
        removed[kind] += duplicates
    print(f"{questions[counted]} {counted}s removed {removed[counted]} duplicates.")
    for kind in sorted(questions.keys() - {counted}):
        print(f"  Between them, {questions[kind]} {kind}s removed {removed[kind]}.")
    first = sum(duplicates for _, duplicates in answered[:QUESTIONS])
    print(f"  The first {QUESTIONS} questions of any kind removed {first}.")
    return removed[counted]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("truth", type=Path)
    given = parser.parse_args()
    for name in ("DATABASE_URL", "REDIS_URL", "SORTIMENT_STORAGE"):
        os.environ.pop(name, None)
    screens, pairs = (removed_by(kind, given.home, given.truth) for kind in ("screen", "pair"))
    print(f"Screens removed {screens / max(pairs, 1):.1f} times as many.")
    return screens >= LEAST_RATIO * max(pairs, 1)


if __name__ == "__main__":
    sys.exit(not main())
