"""kombu's SQLAlchemy transport, polled from the worker's event loop.

Without the loop, Celery forks from a second thread, and a child could inherit SQLite's locks in
the middle of a poll.
"""

from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy

POLL_SECONDS = 0.2


class Transport(sqlalchemy.Transport):
    cycle: Any
    implements = sqlalchemy.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(POLL_SECONDS, self._deliver_waiting)

    def _deliver_waiting(self) -> None:
        with suppress(Empty):
            while True:
                self.cycle.get(self._deliver)
