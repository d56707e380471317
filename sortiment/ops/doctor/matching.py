"""Whether matching waits for an admin."""

from collections.abc import Iterator

from matcher.runs.selectors import awaiting_approval
from sortiment.ops.doctor.findings import Finding, fine, warning


def approval() -> Iterator[Finding]:
    if run := awaiting_approval():
        yield warning(
            f"Run {run.pk} awaits approval. It would change {run.at_stake:,} of "
            f"{run.published:,} published products.",
            f"See `sortiment runs show {run.pk}`, then approve or discard it, or mend its cause.",
        )
    else:
        yield fine("No run awaits approval.")
