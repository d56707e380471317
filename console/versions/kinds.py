"""The kinds of model, as the pages name them."""

from django.http import Http404

from engines.runs.registry import ModelKind, engines
from engines.versions.selectors import kinds as stored_kinds


def model_kinds() -> dict[str, ModelKind]:
    """Those that the engines train, and any other in the store."""
    known = {kind.name: kind for engine in engines() for kind in engine.models}
    return known | {name: ModelKind(name, name) for name in stored_kinds() if name not in known}


def named_kind(kinds: dict[str, ModelKind], name: str | None) -> ModelKind:
    try:
        return kinds[name or next(iter(kinds))]
    except KeyError:
        raise Http404 from None


def training_job(kind: ModelKind) -> str | None:
    return next((engine.job for engine in engines() if kind.name in engine.whole_models), None)
