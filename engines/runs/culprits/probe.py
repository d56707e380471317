"""A process that may crash in a run's place. Its arguments are a module and a pipe for replies.

Each line on standard input is a list of offers to try, and gets one line in reply.
"""

import json
import os
import select
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Self

import django

from common.errors import Refused
from jobs.outages import Outage, is_outage

PATIENCE_SECONDS = 900


class Probe:
    """One process serves until it dies, so that only a death costs the loading of the models."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def __call__(self, offer_ids: Sequence[int]) -> str:
        """The error that the offers cause, if any."""
        process = self._process or self._start()
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(list(offer_ids)).encode() + b"\n")
            process.stdin.flush()
        if not select.select([self._replies], [], [], PATIENCE_SECONDS)[0]:
            self._end()
            return f"It did not end within {PATIENCE_SECONDS // 60} minutes."
        if not (line := self._replies.readline()):
            status = process.wait()
            self._end()
            how = f"of signal {-status}" if status < 0 else f"with status {status}"
            return f"The process died {how}."
        blame, error = json.loads(line)
        if blame != "offers":
            raise Outage(error) if blame == "outage" else Refused(error)
        return str(error)

    def _start(self) -> subprocess.Popen[bytes]:
        replies, child_end = os.pipe()
        self._replies = os.fdopen(replies, "rb")
        try:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "engines.runs.culprits.probe",
                    self._module,
                    str(child_end),
                ],
                stdin=subprocess.PIPE,
                pass_fds=[child_end],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        finally:
            os.close(child_end)
        return self._process

    def _end(self) -> None:
        if self._process is not None:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            self._replies.close()
            self._process = None


def main(module: str, replies: str) -> None:
    django.setup()
    with os.fdopen(int(replies), "w", buffering=1) as pipe:
        for line in sys.stdin:
            print(json.dumps(_dry_run(module, json.loads(line))), file=pipe)


def _dry_run(module: str, offer_ids: list[int]) -> tuple[str, str]:
    from jobs.chunks import alone

    try:
        with alone():
            import_module(module).dry_run(offer_ids)
    except Exception as error:
        if is_outage(error):
            return "outage", str(error)
        if isinstance(error, Refused):
            return "refusal", str(error)
        return "offers", f"{type(error).__name__}: {error}"
    return "offers", ""


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
