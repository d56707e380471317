"""Real installations for tests: the command line and `serve`, each in a process of its own."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2

COMMAND = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def wait_until(condition, *, timeout=120, pause=0.1, explain=lambda: ""):
    """The first true result of `condition()`. The timeout only ends a test that has failed."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {condition}.\n{explain()}"
        time.sleep(pause)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def scratch_database(copy_of=""):
    """The URL of a new database beside the one in DATABASE_URL, or "" for SQLite."""
    url = os.environ.get("DATABASE_URL")
    if not url:
        yield ""
        return
    name = f"test_sortiment_{uuid.uuid4().hex}"
    template = urlsplit(copy_of).path.lstrip("/") or "template1"
    with closing(psycopg2.connect(url)) as server:
        server.autocommit = True
        server.cursor().execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield urlsplit(url)._replace(path=f"/{name}").geturl()
        finally:
            server.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


def own_redis_url():
    """REDIS_URL, with a database number of its own for each process of a parallel test run."""
    url = os.environ.get("REDIS_URL", "")
    worker = os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw")
    return urlsplit(url)._replace(path=f"/{worker}").geturl() if url and worker else url


class Installation:
    def __init__(self, folder, *, database_url="", redis_url="", command=COMMAND):
        self.folder, self.command = folder, command
        self.home = folder / "home"
        self.env = os.environ | {
            "SORTIMENT_HOME": str(self.home),
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
            # Where the demo makes its home, on Linux and on macOS.
            "XDG_DATA_HOME": str(folder / "data"),
            "HOME": str(folder),
        }
        self.server = None
        self._log = folder / "server.log"
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, *args, **options):
        """Start a command without waiting for it."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(**self._call(args), **options)

    def cli(self, *args, status=0):
        """Run a command, which must end with `status`. The result has `.stdout` and `.stderr`."""
        done = subprocess.run(**self._call(args), capture_output=True, timeout=600)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def serve(self, command="serve", *options, stderr=None):
        """Start `serve` or `demo`, and return when it has printed its address."""
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        with self._log.open("w") as log:
            self.server = self.start(
                command, *options, "--port", self.port, stdout=log, stderr=stderr or log
            )
        self.wait_until(lambda: "Ctrl-C" in self.log or self.server.poll() is not None)
        assert self.server.poll() is None, self.log
        self.passwords = dict(re.findall(r"Sign in as (\S+) with the password (\S+)", self.log))
        self.admin_password = self.passwords.get("admin")

    def stop(self, how=signal.SIGINT):
        if self.server is None:
            return None
        self.server.send_signal(how)
        return self.server.wait(60)

    def wait_until(self, condition, timeout=120, pause=0.1):
        return wait_until(condition, timeout=timeout, pause=pause, explain=lambda: self.log)

    def _call(self, args):
        command = [*self.command, *map(str, args)]
        return {"args": command, "env": self.env, "cwd": self.folder, "text": True}

    @property
    def log(self):
        """All that the server and its worker have printed."""
        return self._log.read_text() if self._log.exists() else ""
