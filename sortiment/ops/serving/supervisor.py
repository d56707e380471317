"""Starts the web server and the worker, starts one again if it dies, and ends them together."""

import errno
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Self

from common.errors import Refused
from sortiment.config.home import home_path

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"
GRACE_SECONDS = 5
RESTART_SECONDS = 1
POLL_SECONDS = 0.1
# A process that keeps dying has a cause that another start does not mend.
MOST_DEATHS, WITHIN_SECONDS = 5, 60


def require_free_port(port: int, host: str = HOST) -> None:
    # Or else another server's answer would be taken for that of ours.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        if error.errno == errno.EADDRNOTAVAIL:
            raise Refused(f"Cannot listen on {host}: it is no address of this machine.") from None
        raise Refused(f"Cannot listen on port {port}: {cause}. Try another --port.") from None


class Supervisor:
    def __init__(self) -> None:
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._arguments: dict[str, tuple[str, ...]] = {}
        self._deaths: list[float] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # A second Ctrl-C must not cut the stopping short and leave processes behind.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        self._signal_all(signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
        self._signal_all(signal.SIGKILL)  # a job in native code; it will be run again
        for child in self._children.values():
            child.wait()

    def start_worker(
        self, queues: Sequence[str], processes: int | None = None, *, scheduler: bool = True
    ) -> None:
        self._start("worker", "worker", ",".join(queues), str(processes or 0), "beat" * scheduler)

    def start_scheduler(self) -> None:
        self._start("scheduler", "scheduler")

    def start_web(self, port: int, *, host: str = HOST, processes: int = 1) -> None:
        """Return once pages are being served."""
        self._start("web server", "web", str(port), host, str(processes))
        while not _answers(host, port):
            if dead := self._pause():
                raise Refused(self._told(dead))

    def watch(self) -> None:
        """Return on Ctrl-C, and raise if the processes keep dying."""
        with suppress(KeyboardInterrupt):
            while True:
                if dead := self._pause():
                    self._restart(dead)

    def _restart(self, name: str) -> None:
        now = time.monotonic()
        self._deaths = [at for at in self._deaths if at > now - WITHIN_SECONDS] + [now]
        if len(self._deaths) >= MOST_DEATHS:
            raise Refused(f"{self._told(name)} That is {MOST_DEATHS} times in a minute.")
        logger.error("%s Starting it again.", self._told(name))
        with self._children[name] as child:
            _signal(child, signal.SIGKILL)  # what it had started
        time.sleep(RESTART_SECONDS)
        self._start(name, *self._arguments[name])

    def _start(self, name: str, *arguments: str) -> None:
        home, self._arguments[name] = home_path(), arguments
        self._children[name] = subprocess.Popen(
            [sys.executable, "-P", "-m", "sortiment.ops.serving.child", *arguments],
            cwd=home,
            env=os.environ | {"SORTIMENT_HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            start_new_session=True,
        )

    def _pause(self) -> str | None:
        """The name of a process that has ended."""
        time.sleep(POLL_SECONDS)
        return next((name for name, it in self._children.items() if it.poll() is not None), None)

    def _told(self, name: str) -> str:
        return f"The {name} stopped unexpectedly (status {self._children[name].returncode})."

    def _signal_all(self, number: signal.Signals) -> None:
        for child in self._children.values():
            _signal(child, number)


def _signal(child: subprocess.Popen[bytes], number: signal.Signals) -> None:
    # macOS answers with a permission error when only zombies are left in the group.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


def _answers(host: str, port: int) -> bool:
    with closing(HTTPConnection(host, port, timeout=5)) as connection:
        try:
            connection.request("HEAD", "/")
            connection.getresponse()
        except (OSError, HTTPException):
            return False
    return True
