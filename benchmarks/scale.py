"""Times a large catalog on PostgreSQL and Redis, one step at a time.

    createdb benchmark
    export DATABASE_URL=postgres://localhost/benchmark REDIS_URL=redis://localhost SORTIMENT_HOME=b
    python benchmarks/scale.py first OFFERS.csv    # import and match; the other steps come after it
    python benchmarks/scale.py fresh OFFERS.csv    # uploads of 100 new offers, all engines on
    python benchmarks/scale.py lookup OFFERS.csv   # the file's titles over HTTP, beside /health
    python benchmarks/scale.py again               # score and group it all, with the models trained
    python benchmarks/scale.py workers             # the same by one worker and by two, a core each

The last two delete the scores, so the database's name must begin with "benchmark".
"""

import csv
import io
import os
import random
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from statistics import median, quantiles
from uuid import uuid4

import django
import requests

SORTIMENT = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
PORT = 8765
ROUNDS = 5
LOOKUPS = 300
OTHERS = ("anomalies", "recall")


def timed(*arguments: str) -> str:
    started = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen([*SORTIMENT, *arguments]).pid, 0)
    if status:
        sys.exit(f"sortiment {arguments[0]} failed.")
    return f"{time.monotonic() - started:.1f} s, {usage.ru_maxrss / 2**20:.2f} GB in one process"


@contextmanager
def running(*arguments: str, core: int | None = None) -> Iterator[None]:
    held = [] if core is None else ["taskset", "--cpu-list", str(core)]
    with subprocess.Popen([*held, *SORTIMENT, *arguments], stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.1)


def is_idle(*, but: tuple[str, ...] = ()) -> bool:
    from django.utils import timezone

    from jobs.models import Delivery
    from jobs.selectors import active_jobs

    busy = active_jobs().exclude(kind__in=but).filter(run_after__lte=timezone.now())
    return not Delivery.objects.exists() and not busy.exists()


@contextmanager
def matching_alone() -> Iterator[None]:
    """The other engines wait, as if they had machines of their own."""
    from jobs.locks import process_lock

    with ExitStack() as stack:
        for kind in OTHERS:
            stack.enter_context(process_lock(f"job.{kind}"))
        yield


def forget_scores() -> None:
    """Back to offers that are each a product of their own, with the models as they are."""
    from django.db import connection

    if not connection.settings_dict["NAME"].startswith("benchmark"):
        sys.exit('The name of the database must begin with "benchmark".')
    with connection.cursor() as cursor:
        cursor.execute(
            "TRUNCATE matcher_pair, matcher_offerstate, matcher_offerterms, matcher_indexbuild,"
            " matcher_question, reviews_reviewitem, jobs_event, jobs_job CASCADE;"
            "UPDATE catalog_product SET redirect_to_id = NULL WHERE redirect_to_id IS NOT NULL;"
            "UPDATE catalog_offer SET product_id = own.id FROM catalog_product AS own"
            " WHERE own.founder_id = catalog_offer.id AND product_id <> own.id; ANALYZE"
        )


def first(offers: str) -> None:
    print("import:", timed("ingest", "offers", offers))
    print("match:", timed("run", "match"))


def again() -> None:
    forget_scores()
    print("score and group:", timed("run", "match"))


def read_titles(offers: str) -> list[str]:
    with Path(offers).open(newline="") as file:
        return [row["title"] for row in csv.DictReader(file)]


def new_seller() -> tuple[str, dict[str, str]]:
    """A name, and the headers of its calls."""
    seller = f"benchmark {uuid4().hex[:8]}"
    key = subprocess.check_output([*SORTIMENT, "key", seller], text=True).strip()
    return seller, {"Authorization": f"Bearer {key}"}


def lookup(offers: str) -> None:
    titles = random.Random(0).sample(read_titles(offers), ROUNDS + LOOKUPS)
    seconds: dict[str, list[float]] = {"health": [], "api/v1/lookup": []}
    with running("serve", "--port", str(PORT)), requests.Session() as session:
        time.sleep(ROUNDS)
        session.headers.update(new_seller()[1])
        wait_until(lambda: is_idle(but=OTHERS))
        for title in titles:
            for path, taken in seconds.items():
                started = time.perf_counter()
                session.get(
                    f"http://127.0.0.1:{PORT}/{path}", params={"title": title}
                ).raise_for_status()
                taken.append(time.perf_counter() - started)
    for path, taken in seconds.items():
        shares = quantiles(taken[ROUNDS:], n=100)
        print(f"/{path}: median {shares[49] * 1000:.1f} ms, p95 {shares[94] * 1000:.1f} ms")


def fresh(offers: str) -> None:
    from catalog.models import Offer

    titles, seconds, settled = read_titles(offers), [], []
    with running("serve", "--port", str(PORT)):
        time.sleep(ROUNDS)
        for number in range(ROUNDS + 1):
            seller, headers = new_seller()
            drawn = random.Random(number).sample(titles, 100)
            rows = io.StringIO()
            csv.writer(rows).writerows([("id", "title"), *enumerate(drawn)])
            matched = Offer.objects.filter(seller__name=seller, match_state__grouped=True)
            wait_until(is_idle)
            started = time.monotonic()
            requests.post(
                f"http://127.0.0.1:{PORT}/api/v1/uploads",
                headers=headers,
                files={"file": ("offers.csv", rows.getvalue())},
                timeout=60,
            ).raise_for_status()
            wait_until(lambda matched=matched: matched.count() == 100)
            seconds.append(round(time.monotonic() - started, 1))
            wait_until(is_idle)
            settled.append(round(time.monotonic() - started, 1))
    for name, (cold, *warm) in ("matched", seconds), ("all engines done", settled):
        print(f"100 offers, {name}: {median(warm)} s, the median of {warm}; cold {cold} s")


def workers() -> None:
    from jobs.models import Job
    from jobs.presence import live_workers
    from jobs.services import request_job

    for count in (1, 2):
        with ExitStack() as stack:
            for core in range(count):
                stack.enter_context(running("worker", core=core))
            wait_until(lambda count=count: len(live_workers()) == count)
            for label in ("cold", "warm", "warm"):
                wait_until(lambda: is_idle(but=OTHERS))
                forget_scores()
                job = Job.objects.filter(pk=request_job(kind="match").pk)
                started = time.monotonic()
                wait_until(job.filter(stage="Storing scores").exists)
                scored = time.monotonic() - started
                wait_until(job.exclude(finished_at=None).exists)
                whole = time.monotonic() - started
                print(
                    f"{count} {label}: scored in {scored:.1f} s, stored and grouped by {whole:.1f}"
                )


if __name__ == "__main__":
    steps: dict[str, Callable[..., None]] = {
        step.__name__: step for step in (first, again, fresh, lookup, workers)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in steps:
        sys.exit(__doc__)
    os.environ["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    django.setup()
    with nullcontext() if sys.argv[1] == "fresh" else matching_alone():
        steps[sys.argv[1]](*sys.argv[2:])
