"""The tag network's engine, as the scheduler and the pages know it."""

from django.utils.translation import gettext_lazy as _

from common.messages import Message
from engines.runs.registry import Engine, ModelKind
from recall import names

ENGINE = Engine(
    package="recall",
    turn=3,
    job=names.JOB,
    label=_("Building the tag network"),
    idle_note=Message("The tag network is up to date."),
    queues=names.QUEUES,
    models=(
        ModelKind(
            names.WEIGHTING_MODEL,
            _("Edge weighting"),
            _("Weighs the edges that no curator has reviewed."),
            learns_from_labels=True,
        ),
        ModelKind(names.VECTOR_MODEL, _("Tag vectors"), _("Finds tags that are used alike.")),
    ),
    policies=("edge_at",),
    reads_photos=False,
)
