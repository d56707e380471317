"""The tag network's engine, as the scheduler and the pages know it."""

from django.utils.translation import gettext_lazy as _

from catalog.policies.record_lists import ATTRIBUTE_LISTS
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
        ModelKind(
            names.USEFULNESS_MODEL,
            _("Tag usefulness"),
            _("Drops the tags that are like those that curators banned."),
            learns_from_labels=True,
            trained_when=_("It is trained once curators have kept or banned tags."),
        ),
        ModelKind(
            names.BLEND_MODEL,
            _("Blend of recommendations"),
            _("Weighs tags, what others chose and popularity, by this catalog’s own events."),
            trained_when=_("It is trained once 200 shoppers have met three products each."),
        ),
    ),
    policies=("edge_at", *ATTRIBUTE_LISTS),
    reads_photos=False,
)
