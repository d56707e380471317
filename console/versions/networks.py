"""What each of an engine's networks adds, as last measured on this catalog's labels."""

from dataclasses import dataclass

from django.db.models import Q

from engines.encoders.core.gains import Gain
from engines.runs.registry import ModelKind, engines
from engines.versions.curves import FEWEST_LABELS
from engines.versions.models import ModelVersion


@dataclass(frozen=True)
class Network:
    kind: ModelKind
    is_trained: bool
    in_use: bool
    gain: Gain | None


def networks_beside(kind: ModelKind) -> list[Network]:
    family = next((engine.models for engine in engines() if kind in engine.models), ())
    networks = {each.name: each for each in family if each.trained_when}
    stored = ModelVersion.objects.filter(Q(kind__in=networks) | Q(metrics__has_key="gains"))
    rows = stored.order_by("pk").values_list("kind", "status", "metrics__gains")
    gains = {name: gain for *_, measured in rows for name, gain in (measured or {}).items()}
    gains = {name: gain for name, gain in gains.items() if gain["examples"] >= FEWEST_LABELS}
    trained = {name for name, *_ in rows}
    in_use = {name for name, status, _ in rows if status == ModelVersion.Status.ACTIVE}
    return [
        Network(each, name in trained, name in in_use, gains.get(name))
        for name, each in networks.items()
    ]
