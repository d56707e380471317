"""The search for anomalies, as the scheduler and the pages know it."""

from django.utils.translation import gettext_lazy as _

from anomalies import names
from common.messages import Message
from engines.runs.registry import Engine, ModelKind

ENGINE = Engine(
    package="anomalies",
    turn=2,
    job=names.JOB,
    label=_("Finding anomalies"),
    idle_note=Message("Nothing to check."),
    queues=(names.QUEUE,),
    models=(
        ModelKind(
            names.CLASSIFIER,
            _("Category classifier"),
            _("Finds offers with a wrong category, photo or price."),
            learns_from_labels=True,
        ),
        ModelKind(names.TITLE_MODEL, _("Title vectors"), part_of=names.CLASSIFIER),
        ModelKind(
            names.MEANING_MODEL,
            _("Title meanings"),
            part_of=names.CLASSIFIER,
            trained_when=_("Until its encoder is downloaded, titles are compared by spelling."),
        ),
        ModelKind(
            names.KIND_MODEL,
            _("Photo kinds"),
            part_of=names.CLASSIFIER,
            trained_when=_("It is trained once offers have photos."),
        ),
    ),
    policies=("flag_at",),
    scores="assessment",
    fresh_job=names.FRESH_JOB,
    fresh_label=_("Checking new uploads"),
    networks_job=names.NETWORKS_JOB,
    networks_label=_("Learning kinds of things from titles and photos"),
)
