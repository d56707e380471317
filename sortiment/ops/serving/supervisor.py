"""Starts the web server and the worker, and sees to it that they end together."""

import errno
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

HOST = "127.0.0.1"
GRACE_SECONDS = 5
POLL_SECONDS = 0.1


def require_free_port(port: int, host: str = HOST) -> None:
    # Granian would share the port with another Granian, and answer half of its requests.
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
            self._pause()

    def watch(self) -> None:
        """Return on Ctrl-C, and raise if a process ends by itself."""
        with suppress(KeyboardInterrupt):
            while True:
                self._pause()

    def _start(self, name: str, *arguments: str) -> None:
        home = home_path()
        self._children[name] = subprocess.Popen(
            [sys.executable, "-P", "-m", "sortiment.ops.serving.child", *arguments],
            cwd=home,
            env=os.environ | {"SORTIMENT_HOME": str(home), "PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            start_new_session=True,
        )

    def _pause(self) -> None:
        for name, child in self._children.items():
            if child.poll() is not None:
                raise Refused(f"The {name} stopped unexpectedly (status {child.returncode}).")
        time.sleep(POLL_SECONDS)

    def _signal_all(self, number: signal.Signals) -> None:
        for child in self._children.values():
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
