"""The one switch that stops every engine. It is a policy, so its history is kept with theirs."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from catalog.policies.services import Author, set_policies, whole_catalog_value
from common.progress import Progress

POLICY = "paused"
PAUSED = "Automation is paused. `sortiment automation resume` lets it go on."

Run = TypeVar("Run", bound=Callable[..., None])


def is_paused() -> bool:
    return bool(whole_catalog_value(POLICY))


def set_paused(*, paused: bool, by: Author | None = None) -> bool:
    """False if the switch stood there already."""
    return paused != is_paused() and bool(set_policies(values={POLICY: str(paused)}, by=by))


def unless_paused(run: Run) -> Run:
    """For an engine's run. What it leaves undone is still its work after the pause."""

    @wraps(run)
    def guarded(*, progress: Progress, **options: Any) -> None:
        if is_paused():
            return progress.note(PAUSED)
        return run(progress=progress, **options)

    return cast("Run", guarded)
