"""A web server and two workers on servers of their own, and the means to disturb them."""

import json
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from tests.support.installation import Installation, free_port, wait_until
from tests.support.matching import csv_file

JOBS = "SELECT kind, status, attempts, stage, note, error FROM jobs_job ORDER BY id"
PRODUCTS = """
    SELECT array_agg(external_id ORDER BY external_id) FROM catalog_offer GROUP BY product_id
"""
UNSETTLED = """
    SELECT 1 FROM jobs_job WHERE finished_at IS NULL
    UNION ALL SELECT 1 FROM jobs_delivery WHERE consumer != 'publishing'
    UNION ALL SELECT 1 FROM partners_upload WHERE finished_at IS NULL
"""


class Cluster:
    def __init__(self, folder, postgres, redis):
        self.postgres, self.redis, self.switches = postgres, redis, folder / "switches"
        self.switches.mkdir()
        postgres.query("CREATE DATABASE disturbed")
        self.site = Installation(
            folder, database_url=postgres.url("disturbed"), redis_url=redis.url
        )
        self.site.env |= {
            "PYTHONPATH": str(Path(__file__).parent / "injected"),
            "FAULT_SWITCHES": str(self.switches),
        }
        self._key = self.site.cli("key", "--platform").stdout.strip()
        self._port, self._running = free_port(), []

    def start(self, *arguments):
        with (self.site.folder / "server.log").open("a") as log:
            self._running.append(self.site.start(*arguments, stdout=log, stderr=log))

    def start_worker(self):
        self.start("worker", "--processes", 1)

    def open(self):
        self.start("web", "--port", self._port)
        self.start_worker()
        self.start_worker()
        self.wait(lambda: self.site.log.count("Ctrl-C") == 3)

    def stop_workers(self):
        self._stop(self._running[1:])

    def close(self):
        self._stop(self._running)

    def _stop(self, processes):
        for process in processes:
            process.send_signal(signal.SIGINT)
        for process in processes:
            process.wait(60)

    def inspect(self, *command):
        """The replies to `celery inspect`, by node."""
        asked = [sys.executable, "-m", "celery", "-A", "sortiment", "inspect", "--json", "-t", "3"]
        env = self.site.env | {"DJANGO_SETTINGS_MODULE": "sortiment.settings"}
        return json.loads(subprocess.check_output([*asked, *command], env=env))

    def query(self, sql, *values):
        return self.postgres.query(sql, *values, database="disturbed")

    def wait(self, condition):
        def explain():
            return "\n".join([*map(str, self.query(JOBS)), self.site.log])

        return wait_until(condition, timeout=240, pause=0.5, explain=explain)

    def upload(self, rows, *, status=202):
        columns = list(rows[0])
        file = csv_file(columns, [[row[name] for name in columns] for row in rows])
        answer = requests.post(
            f"http://127.0.0.1:{self._port}/api/v1/platform/uploads",
            headers={"Authorization": f"Bearer {self._key}"},
            files={"file": ("offers.csv", file)},
            timeout=60,
        )
        assert answer.status_code == status, answer.text
        return answer

    def matched(self):
        """The ids of the offers whose product follows from their latest revision."""
        rows = self.query(
            "SELECT external_id FROM catalog_offer o JOIN matcher_offerstate s ON s.offer_id = o.id"
            " WHERE s.grouped AND s.revision = o.revision"
        )
        return {name for (name,) in rows}

    def settle(self, rows):
        """Wait until these offers are matched, and nothing is left to do."""
        ids = {row["id"] for row in rows}
        self.wait(lambda: ids <= self.matched() and not self.query(UNSETTLED))

    def products(self, database="disturbed"):
        return sorted(ids for (ids,) in self.postgres.query(PRODUCTS, database=database))

    @contextmanager
    def switched(self, name):
        (self.switches / name).touch()
        try:
            yield self.switches / name
        finally:
            (self.switches / name).unlink(missing_ok=True)

    @contextmanager
    def stopped_at(self, gates, rows=None):
        """Upload the rows, and keep a process at each of the gates. Yields their ids."""
        reached = [self.switches / f"{gate}.reached" for gate in gates]
        with ExitStack() as stack:
            for gate, file in zip(gates, reached, strict=True):
                stack.enter_context(self.switched(gate))
                stack.callback(file.unlink, missing_ok=True)
            if rows:
                self.upload(rows)
            self.wait(lambda: all(file.exists() and file.read_text() for file in reached))
            yield [int(file.read_text()) for file in reached]
