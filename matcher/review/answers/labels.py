"""Takes decisions from a file, exactly as if a curator had made them."""

from django.db import transaction

from catalog.products import membership
from catalog.selectors import offer_names
from catalog.text import quoted
from common.progress import Progress
from feeds.reports import Report
from feeds.tables import Source
from jobs.locks import lock
from matcher import names
from matcher.models import Judgement
from matcher.review.answers.contradictions import explain_contradiction
from matcher.review.questions.items import proposal_for
from matcher.store.offers import ledger_around, rows_touching
from matcher.store.pair_files import NamedPair, offer_name, read_pairs
from reviews.models import Source as DecisionSource
from reviews.services import record_decisions

_VERDICTS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "same", "verdadeiro", "sim"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "different", "falso", "não", "nao"), False),
}


def read_labels(
    source: Source, *, report: Report, progress: Progress
) -> list[tuple[NamedPair, bool]]:
    """The usable rows with their verdicts. The others are rejected in the report."""
    progress.stage("Reading labels")
    labelled = []
    for pair in read_pairs(source, also=("match",)):
        progress.advance()
        written = pair.row.values["match"]
        same = _VERDICTS.get(written.lower())
        if pair.fault:
            _reject(report, pair, pair.fault)
        elif same is None:
            _reject(report, pair, f"match must be 1 or 0, not {quoted(written)}.")
        elif pair.left == pair.right:
            _reject(report, pair, "The row pairs an offer with itself.")
        else:
            labelled.append((pair, same))
    return labelled


def import_labels(source: Source, *, progress: Progress) -> Report:
    report = Report()
    labelled = read_labels(source, report=report, progress=progress)
    progress.stage("Storing decisions")
    _record(labelled, report)
    return report


@transaction.atomic
def _record(labelled: list[tuple[NamedPair, bool]], report: Report) -> None:
    lock(membership.LOCK)
    offer_ids = {offer for pair, _ in labelled for offer in (pair.left, pair.right)}
    ledger = ledger_around(offer_ids)
    judged = set(rows_touching(Judgement.objects.all(), offer_ids))
    answers, clashes = [], []
    for pair, same in labelled:
        left, right = sorted((pair.left, pair.right))
        if clash := ledger.contradiction(left, right, same=same):
            clashes.append((pair, same, clash))
        elif (left, right) in judged:
            report.unchanged += 1
        else:
            ledger.record(left, right, same=same)
            judged.add((left, right))
            proposal = proposal_for(left, right, priority=0, score=same, category=None)
            answers.append((proposal, names.SAME if same else names.DIFFERENT))
    record_decisions(kind=names.QUEUE, answers=answers, source=DecisionSource.FILE)
    report.created = len(answers)

    named = offer_names({offer for _, _, clash in clashes for offer in clash})
    for pair, same, clash in clashes:
        _reject(
            report, pair, explain_contradiction(*(offer_name(*named[o]) for o in clash), same=same)
        )


def _reject(report: Report, pair: NamedPair, reason: str) -> None:
    values = pair.row.values
    sides = (f"{values[f'{side}_seller']}: {values[f'{side}_id']}" for side in ("left", "right"))
    report.reject(pair.row.number, ", ".join(sides), reason)
