"""Holding a file that would take a value from most of its offers, as a misread column does."""

from collections.abc import Callable, Iterable

from common.messages import Message, sentences
from feeds.importing.report import OfferReport
from feeds.importing.survey import Survey
from feeds.tables import Row

# A file that is nearly all new offers is not judged by the few others.
_LEAST_SHARE_OF_ROWS = 0.1
# How much lower the bar is for a sample.
_SAMPLING_MARGIN = 0.6


def may_blank(survey: Survey, dry_run: Callable[[Iterable[Row], OfferReport], None]) -> bool:
    """By a sample, which spares nearly every file a dry run."""
    dry_run(survey.sample, trial := OfferReport())
    return bool(trial.differences.mostly_removed(_SAMPLING_MARGIN * _offers(trial)))


def blanking_hold(report: OfferReport) -> str:
    """Why the file of this dry run needs confirming, if it does."""
    known = report.updated + report.unchanged
    return sentences(
        *(
            Message(
                "The file would remove the %(column)s from %(number)s of the %(known)s stored "
                "offers that it names.",
                "would_blank",
                column=column,
                number=count,
                known=known,
            )
            for column, count in report.differences.mostly_removed(_offers(report)).items()
        )
    )


def _offers(report: OfferReport) -> float:
    known = report.updated + report.unchanged
    return max(known, _LEAST_SHARE_OF_ROWS * (known + report.created))
