"""A PostgreSQL and a Redis of the tests' own, which they may stop."""

import os
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import psycopg2
import redis

from tests.support.installation import free_port, wait_until


def postgres_programs():
    found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = max(found, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return initdb and Path(initdb).parent


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        # It refuses to run as root.
        self._owner = "postgres" if os.geteuid() == 0 else None
        if self._owner:
            shutil.chown(folder, self._owner)
        options = "--username sortiment --auth trust --encoding UTF8 --locale C --no-sync"
        self._run("initdb", *options.split())
        self.start()

    def url(self, database="postgres"):
        return f"postgres://sortiment@127.0.0.1:{self.port}/{database}"

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        """As in a crash: no checkpoint, and no goodbye to the clients."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def query(self, sql, *values, database="postgres"):
        with closing(psycopg2.connect(self.url(database))) as connection:
            connection.autocommit = True
            with connection.cursor() as cursor:
                cursor.execute(sql, values or None)
                return cursor.fetchall() if cursor.description else []

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, *arguments, "--pgdata", self.folder / "data"]
        subprocess.run(command, user=self._owner, cwd="/", check=True, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis(port=self.port, host="127.0.0.1")
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(
            ["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_until(self._answers)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False
