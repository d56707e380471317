"""The one switch that stops every engine. It is a policy, so its history is kept with theirs."""

from catalog.policies.services import Author, set_policies, whole_catalog_value
from common.messages import Message

POLICY = "paused"
PAUSED = Message("Nothing was done, as automation was paused.")


def is_paused() -> bool:
    return bool(whole_catalog_value(POLICY))


def set_paused(*, paused: bool, by: Author | None = None) -> bool:
    """False if the switch stood there already."""
    return paused != is_paused() and bool(set_policies(values={POLICY: str(paused)}, by=by))
