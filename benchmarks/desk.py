"""Times an answer at the desk with 1,000 and with 100,000 open pairs.

    DATABASE_URL=postgres://USER@HOST/postgres python benchmarks/desk.py

Eight curators work at once, and then one alone, each in a process of their own. First they answer
without a pause, which measures the processor: eight on two cores take four times as long as one,
whatever the locks. Then they look at each question for 1 to 5 seconds, as fast curators do.
Beside each time is the mean that an answer spent in its own Python, and in taking locks.

It makes two databases of its own on that server, and drops them. The sizes take turns, so that
other load on the machine weighs on both. It fails if an answer is lost or doubled, if the long
queue takes more than twice as long, or if eight who pause take over three times as long as one.
"""

import multiprocessing
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, product
from random import Random
from statistics import mean, median
from typing import Any, NamedTuple
from uuid import uuid4

SIZES = (1_000, 100_000)
CURATORS = 8
OFFERS = 10_000
ROUNDS = 3
ANSWERS = 4  # by each curator in each round
MOST_SLOWDOWN = 2
PAUSE_SECONDS = (1, 5)
MOST_SLOWDOWN_IN_A_TEAM = 3


class Timing(NamedTuple):
    item: int
    seconds: float  # until the next was there
    in_python: float
    in_locks: float


class LockClock:
    seconds = 0.0

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        started = time.perf_counter()
        result = execute(sql, *rest)
        if "pg_advisory" in sql or "FOR NO KEY UPDATE" in sql:
            self.seconds += time.perf_counter() - started
        return result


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


def work(username: str, order: str, pauses: bool = False) -> list[Timing]:
    """Does what a tab does, and sends its first answer twice."""
    from django.db import connection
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
        time.sleep(pauses * Random(item).uniform(*PAUSE_SECONDS))
        started, in_python, locks = time.perf_counter(), time.process_time(), LockClock()
        with connection.execute_wrapper(locks):
            page = client.post(url, answer)
        took, in_python = time.perf_counter() - started, time.process_time() - in_python
        timings.append(Timing(int(item), took, in_python, locks.seconds))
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
        answered[size] += [each.item for each in work("curator0", "")]
    print(f"Median milliseconds with {SIZES[0]:,} and with {SIZES[1]:,} open items")
    medians = {}
    for order, pauses in [*product(ORDERS, [False]), ("", True)]:
        for team in (CURATORS, 1):
            timings: dict[int, list[Timing]] = defaultdict(list)
            for size, name in list(databases.items()) * ROUNDS:
                use_database(name)
                top_up(size, random)
                ReviewItem.objects.exclude(leased_to=None).update(leased_to=None)
                use_database(name)  # no connection may cross the fork
                with multiprocessing.get_context("fork").Pool(team) as pool:
                    tabs = pool.starmap(
                        work, [(f"curator{n}", order, pauses) for n in range(team)], 1
                    )
                timings[size] += [each for tab in tabs for each in tab]
                answered[size] += [each.item for tab in tabs for each in tab]
            short, long = (median(each.seconds for each in timings[size]) * 1000 for size in SIZES)
            _, seconds, in_python, in_locks = zip(*chain(*timings.values()), strict=True)
            medians[team] = median(seconds)
            print(
                f"{team} at once, {order or 'teaches most'}{', pausing' * pauses}: "
                f"{short:.0f}, {long:.0f} "
                f"(Python {mean(in_python) * 1000:.0f}, locks {mean(in_locks) * 1000:.0f})"
            )
            passed &= long <= MOST_SLOWDOWN * short
        print(f"  {medians[CURATORS] / medians[1]:.1f} times as long as alone")
        passed &= not pauses or medians[CURATORS] <= MOST_SLOWDOWN_IN_A_TEAM * medians[1]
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
