import time

from django.db import OperationalError, connection

from common.progress import SILENT, Progress
from jobs.models import Job

SAVE_EVERY_SECONDS = 1.0


class RecordedProgress(Progress):
    """Keeps a job's row up to date for the pages, and passes everything on to `echo`."""

    def __init__(self, job: Job, *, echo: Progress = SILENT) -> None:
        self._job = job
        self._echo = echo
        self._saved_at = time.monotonic()

    def stage(self, name: str, total: int | None = None) -> None:
        self._echo.stage(name, total)
        self._job.stage, self._job.done = name, 0
        self._job.total = None if total is None else int(total)
        self._save()

    def advance(self, amount: int = 1) -> None:
        self._echo.advance(amount)
        self._job.done += int(amount)
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self._save()

    def note(self, message: str) -> None:
        self._echo.note(message)
        self._job.note = message
        self._save()

    def _save(self) -> None:
        # Inside the handler's transaction nobody would see the write, and a second connection
        # would wait for ever on SQLite. The next save carries it.
        if connection.in_atomic_block:
            return
        try:
            self._job.save(update_fields=["stage", "done", "total", "note"])
        except OperationalError:
            pass  # a busy database is no reason to throw away minutes of training
        finally:
            self._saved_at = time.monotonic()
