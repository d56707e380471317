"""When a node's pool grows and shrinks."""

from time import monotonic
from typing import Any

from celery.worker import state
from celery.worker.autoscale import Autoscaler

# docs/deployment.md states it.
KEEP_WARM_SECONDS = 120
LOOK_SECONDS = 0.25


class Scaler(Autoscaler):
    """Ends all of a pool's processes, and their loaded models, once its work has been over a while.

    Celery's own counts the timetable's tasks as work, so it would never shrink the pool that gets
    them. It also looks only once in each `keepalive`, and not when a delayed message falls due.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"keepalive": LOOK_SECONDS})
        self._timetable = {each["task"] for each in self.worker.app.conf.beat_schedule.values()}
        self._worked_at: float | None = None

    def maybe_scale(self, req: Any = None) -> None:
        if any(each.name not in self._timetable for each in state.reserved_requests):
            self._worked_at = monotonic()
        super().maybe_scale(req)

    def scale_down(self, n: int) -> None:
        # While it holds a task, a process that seems idle may be about to get it.
        if self._worked_at and monotonic() - self._worked_at > KEEP_WARM_SECONDS and not self.qty:
            self._worked_at = None
            self.pool.shrink(n)
