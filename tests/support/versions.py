"""Hand-made model versions."""

from uuid import uuid4

from engines.versions.curves import curve_metrics
from engines.versions.services import activate, save_version


def version(kind="match-decision", *, labels=0, active=True, gains=None, **fields):
    """With labels, it has a curve on which one pair is out of place."""
    truth = [place >= labels // 2 or place == 0 for place in range(labels)]
    metrics = curve_metrics(scores=range(labels), truth=truth)
    metrics = metrics and metrics | {"pairs": labels, "f1": 1 - 1 / labels}
    saved = save_version(
        kind=kind,
        file_format="toy/1",
        files={},
        fingerprint=uuid4().hex,
        statistics={"answers": labels, "last_answer": 0, "calibrated_on": 0, "offers": 1200},
        metrics=metrics | ({"gains": gains} if gains else {}),
        **fields,
    )
    if active:
        activate(saved)
    return saved
