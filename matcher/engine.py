"""The matcher, as the scheduler and the pages know it."""

from django.utils.translation import gettext_lazy as _

from common.messages import Message
from engines.runs.registry import Engine, ModelKind
from matcher import names

ENGINE = Engine(
    package="matcher",
    turn=1,
    job=names.JOB,
    label=_("Matching"),
    runs_during_imports=True,
    idle_note=Message("Nothing to match."),
    queues=(names.QUEUE,),
    models=(
        ModelKind(
            names.DECISION_MODEL,
            _("Matching model"),
            _("Gives the probability that two offers are one product."),
            learns_from_labels=True,
        ),
        ModelKind(
            names.TEXT_MODEL,
            _("Text network"),
            part_of=names.DECISION_MODEL,
            trained_when=_("It is trained once there are enough labels to tell whether it helps."),
        ),
        ModelKind(
            names.PHOTO_MODEL,
            _("Photo network"),
            part_of=names.DECISION_MODEL,
            trained_when=_("It is trained once offers have photos."),
        ),
        ModelKind("word-vectors", _("Word vectors"), part_of=names.DECISION_MODEL),
    ),
    scores="match_state",
    fresh_job=names.FRESH_JOB,
    fresh_label=_("Matching new uploads"),
    networks_job=names.NETWORKS_JOB,
    networks_label=_("Training the matching networks"),
)
