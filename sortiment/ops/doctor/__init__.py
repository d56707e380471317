"""Looks an installation over. It leaves the catalog as it is, and can run beside any work."""

from collections.abc import Callable, Iterator

from sortiment.config.logs import without_secrets
from sortiment.ops.doctor import files, invariants, services, sign_on
from sortiment.ops.doctor.findings import Finding, Level, problem
from sortiment.ops.failures import explain

Check = Callable[[], Iterator[Finding]]

_BASICS = {"Database": services.database, "Queue": services.queue, "Storage": services.storage}
_WITH_DATABASE: dict[str, Check] = {
    "Workers": services.workers,
    "Jobs": services.jobs,
    "Matching": services.approval,
    "Sign-on": sign_on.single_sign_on,
}
_WITH_STORAGE: dict[str, Check] = {
    "Models": files.models,
    "Photos": files.photos,
    "Other files": files.others,
}
_ADVICE = {
    "Database": "Check DATABASE_URL, and that the server is running.",
    "Queue": "Check REDIS_URL, and that the server is running. Work waits until it is back.",
    "Sign-on": "Check SORTIMENT_OIDC_ISSUER, and that the provider is running.",
    "Storage": "Check its settings, permissions and free space.",
}


def examine(*, quick: bool = False) -> Iterator[tuple[str, Finding]]:
    """Each finding under its subject. What depends on a service that fails is left out."""
    failing = set()

    def run(checks: dict[str, Check]) -> Iterator[tuple[str, Finding]]:
        for subject, check in checks.items():
            for finding in _findings(subject, check):
                if finding.level is Level.PROBLEM:
                    failing.add(subject)
                yield subject, finding

    yield from run(_BASICS)
    if "Database" in failing:
        return
    if "Storage" not in failing:
        yield from run({"Storage": services.storage_owner})
    if "Queue" not in failing:
        yield from run({"Queue": services.queue_reach, "Scheduler": services.scheduler})
    yield from run(_WITH_DATABASE)
    if not quick:
        yield from run({} if "Storage" in failing else _WITH_STORAGE)
        yield from run({"Catalog": invariants.catalog})


def _findings(subject: str, check: Check) -> list[Finding]:
    try:
        return list(check())
    except Exception as error:  # each service fails in its own way, and the rest must be seen
        cause = str(error).strip().partition("\n")[0] if subject in _ADVICE else explain(error)
        advice = _ADVICE.get(subject, "Run the doctor again once that is mended.")
        return [problem(without_secrets(cause), advice)]
