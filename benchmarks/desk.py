"""Times an answer at the desk with 1,000 and with 100,000 open pairs.

    DATABASE_URL=postgres://USER@HOST/postgres python benchmarks/desk.py

Eight curators work at once, and then one alone, whose times no waiting for others can blur.
It makes two databases of its own on that server, and drops them. The sizes take turns, so that
other load on the machine weighs on both. It fails if an answer is lost or doubled, or if the long
queue takes more than twice as long.
"""

import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from random import Random
from statistics import median
from uuid import uuid4

SIZES = (1_000, 100_000)
CURATORS = 8
OFFERS = 10_000
ROUNDS = 3
ANSWERS = 4  # by each curator in each round
MOST_SLOWDOWN = 2

Timing = tuple[int, float]  # an item, and the seconds until the next was there


def use_database(name: str) -> None:
    from django.db import connection

    connection.close()
    connection.close_pool()
    connection.settings_dict["NAME"] = name


def execute(statement: str) -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(statement)


def install() -> None:
    from django.core.management import call_command

    from access.models import User
    from catalog.models import Offer, Product, Seller

    call_command("migrate", verbosity=0, skip_checks=True)
    User.objects.bulk_create(User(username=f"curator{n}") for n in range(CURATORS))
    seller = Seller.objects.create(name="Shop")
    products = Product.objects.bulk_create(Product() for _ in range(OFFERS))
    Offer.objects.bulk_create(
        Offer(seller=seller, external_id=str(n), title=f"Kettle {n}", product=each)
        for n, each in enumerate(products)
    )


def top_up(size: int, random: Random) -> None:
    from catalog.models import Offer
    from matcher.names import QUEUE
    from matcher.review.questions.items import proposal_for
    from reviews.selectors import open_items
    from reviews.services import propose

    offers = list(Offer.objects.values_list("pk", flat=True))
    while missing := size - open_items(QUEUE).count():
        pairs = (sorted(random.sample(offers, 2)) for _ in range(missing))
        proposals = (
            proposal_for(*pair, priority=random.random(), score=random.random(), category=None)
            for pair in pairs
        )
        propose(kind=QUEUE, proposals=proposals)


def fill(size: int, random: Random) -> None:
    from catalog.models import Offer
    from reviews.traffic import record_traffic

    record_traffic({pk: random.randrange(500) for pk in Offer.objects.values_list("pk", flat=True)})
    top_up(size, random)
    execute("VACUUM ANALYZE")


def work(username: str, order: str) -> list[Timing]:
    """Does what a tab does, and sends its first answer twice."""
    from django.test import Client

    from access.models import User

    client = Client(headers={"HX-Request": "true", "Host": "localhost"})
    client.force_login(User.objects.get(username=username))
    page = client.get(f"/review/match?order={order}")
    timings: list[Timing] = []
    for turn in range(ANSWERS):
        [(item, seen)] = re.findall(r'data-item="(\d+)" data-seen="([^"]*)"', page.text)
        client.post(f"/review/match/ahead?order={order}", {"shown": item})
        url = f"/review/match/items/{item}/decide?order={order}"
        answer = {"verdict": "different", "seen": seen}
        started = time.perf_counter()
        page = client.post(url, answer)
        timings.append((int(item), time.perf_counter() - started))
        if "Saved: " not in page.text:
            raise RuntimeError(f"The answer to item {item} was not saved.")
        if turn == 0:
            page = client.post(url, answer)
    return timings


def measure(databases: dict[int, str]) -> bool:
    from reviews.filters import ORDERS
    from reviews.models import Decision, ReviewItem

    random, passed = Random(0), True
    answered: dict[int, list[int]] = defaultdict(list)
    for size, name in databases.items():
        use_database(name)
        fill(size, random)
        # Loads templates and algorithms before the curators' processes are forked.
        answered[size] += [item for item, _ in work("curator0", "")]
    print(f"Median milliseconds with {SIZES[0]:,} and with {SIZES[1]:,} open items")
    for team, order in product((CURATORS, 1), ORDERS):
        seconds: dict[int, list[float]] = defaultdict(list)
        for size, name in list(databases.items()) * ROUNDS:
            use_database(name)
            top_up(size, random)
            ReviewItem.objects.exclude(leased_to=None).update(leased_to=None)
            use_database(name)  # no connection may cross the fork
            with multiprocessing.get_context("fork").Pool(team) as pool:
                tabs = pool.starmap(work, [(f"curator{n}", order) for n in range(team)], 1)
            answered[size] += [item for tab in tabs for item, _ in tab]
            seconds[size] += [took for tab in tabs for _, took in tab]
        short, long = (median(seconds[size]) * 1000 for size in SIZES)
        print(f"{team} at once, {order or 'teaches most'}: {short:.0f}, {long:.0f}")
        passed &= long <= MOST_SLOWDOWN * short
    for size, name in databases.items():
        use_database(name)
        recorded = sorted(Decision.objects.values_list("item", flat=True))
        print(f"{size:,} open: {len(answered[size])} answers, {len(recorded)} decisions")
        passed &= recorded == sorted(answered[size]) == sorted(set(recorded))
    return passed


def main() -> bool:
    import django
    from django.db import connection

    django.setup()
    if connection.vendor != "postgresql":
        sys.exit("Set DATABASE_URL to a PostgreSQL server.")
    server = connection.settings_dict["NAME"]
    databases = {size: f"desk_benchmark_{uuid4().hex}" for size in SIZES}
    first, second = databases.values()
    try:
        execute(f"CREATE DATABASE {first}")
        use_database(first)
        install()
        use_database(server)
        execute(f"CREATE DATABASE {second} TEMPLATE {first}")
        return measure(databases)
    finally:
        use_database(server)
        for name in databases.values():
            execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SORTIMENT_HOME=home, DJANGO_SETTINGS_MODULE="sortiment.settings")
        os.environ.pop("REDIS_URL", None)
        sys.exit(not main())
