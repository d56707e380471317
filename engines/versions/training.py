"""The way of a new version: the fingerprint of its data, then the gate, then activation."""

import hashlib
import math
from collections.abc import Callable

from common.messages import Message
from common.progress import Progress
from engines.versions import selectors, services
from engines.versions.models import ModelVersion

# A count changes a fingerprint each time that it grows by this factor.
GROWTH_STEP = 1.25


def fingerprint_of(*values: object) -> str:
    """Stored, so a value whose `repr` changes has every installation train and score again."""
    return hashlib.sha256(repr(values).encode()).hexdigest()


def growth_step(count: int) -> int:
    return int(math.log(count + 1, GROWTH_STEP))


def may_train(kind: str, *, force: bool) -> bool:
    return force or not selectors.is_pinned(kind)


def train_once(
    kind: str, fingerprint: str, train: Callable[[], ModelVersion], progress: Progress
) -> ModelVersion | None:
    """The version with this fingerprint, if it is active now. `train` stores it, if none has it."""
    version = selectors.version_with_fingerprint(kind, fingerprint)
    if version is None:
        version = train()
        if version.refusal:
            progress.note(
                Message(
                    "%(version)s was refused. %(cause)s",
                    version=version.name,
                    cause=version.refusal,
                )
            )
    return admit(version)


def admit(version: ModelVersion) -> ModelVersion | None:
    """The version, if it is active now: the gate has never refused it, and no other is pinned."""
    if version.status == ModelVersion.Status.ACTIVE:
        return version
    return version if not version.refusal and services.activate(version) else None
