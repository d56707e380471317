"""The processes in which work runs, kept for a while so that models are loaded once."""

import os
import subprocess
import sys
import threading
from contextlib import suppress

KEEP_WARM_SECONDS = 600
STOP_SECONDS = 3
# A process has one core's share of the work, and would only hinder the others by taking more.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class WarmProcess:
    """Starts `jobs.process` when it is needed, and asks it to look for work."""

    def __init__(self, *arguments: str, environment: dict[str, str] | None = None) -> None:
        self._arguments, self._environment = arguments, environment or {}
        self._wanted, self._guard = threading.Event(), threading.Lock()
        self._attended = self._dismissed = False
        self._process: subprocess.Popen[bytes] | None = None

    def wake(self) -> None:
        """Returns at once. A call that comes while it works makes it look again afterwards."""
        with self._guard:
            self._wanted.set()
            self._attend_if_wanted()

    def dismiss(self) -> None:
        with self._guard:
            self._dismissed, process = True, self._process
            self._wanted.set()
        if process is not None:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            process.kill()

    def _attend_if_wanted(self) -> None:
        if self._attended or self._dismissed or not self._wanted.is_set():
            return
        replies, child_end = os.pipe()
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "jobs.process", *self._arguments, str(child_end)],
                stdin=subprocess.PIPE,
                bufsize=0,
                pass_fds=[child_end],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | self._environment,
            )
        finally:
            os.close(child_end)
        self._attended = True
        threading.Thread(target=self._attend, args=[self._process, replies], daemon=True).start()

    def _attend(self, process: subprocess.Popen[bytes], replies: int) -> None:
        assert process.stdin
        with process, suppress(BrokenPipeError):
            while self._wanted.wait(KEEP_WARM_SECONDS) and not self._dismissed:
                if process.poll() is not None:
                    break
                self._wanted.clear()
                process.stdin.write(b"\n")
                # Without a reply it has died, or has ended to give its memory back.
                if not os.read(replies, 1):
                    break
        os.close(replies)
        with self._guard:
            self._attended, self._process = False, None
            self._attend_if_wanted()


class Crew:
    """A process for each kind of job, so that no kind waits for another, and some for parts."""

    def __init__(self) -> None:
        self._for_jobs: dict[str, WarmProcess] = {}
        self._for_parts: dict[str, list[WarmProcess]] = {}

    def hire(self, *, cpu: int, gpu: int) -> None:
        self._for_parts = {
            "cpu": [WarmProcess("parts", "cpu", environment=ONE_THREAD) for _ in range(cpu)],
            "gpu": [WarmProcess("parts", "gpu") for _ in range(gpu)],
        }

    def size(self, queue: str) -> int:
        return len(self._for_parts.get(queue, []))

    def do_job(self, kind: str) -> None:
        self._for_jobs.setdefault(kind, WarmProcess("job", kind)).wake()

    def do_parts(self, queue: str) -> None:
        for process in self._for_parts.get(queue, []):
            process.wake()

    def dismiss(self) -> None:
        for group in (list(self._for_jobs.values()), *self._for_parts.values()):
            for process in group:
                process.dismiss()
        self._for_jobs, self._for_parts = {}, {}
