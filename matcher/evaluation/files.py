"""Tells a file of true products from one of labelled pairs, by its header."""

from collections.abc import Sequence
from pathlib import Path

from common.errors import Refused
from common.progress import Progress
from feeds.importing.groups import COLUMNS as GROUP_COLUMNS
from feeds.reports import Report
from feeds.tables import open_table
from matcher.evaluation.groups import evaluate_groups
from matcher.evaluation.pairs import evaluate_pairs
from matcher.evaluation.results import Evaluation, Options
from matcher.store.pair_files import COLUMNS as PAIR_COLUMNS

LABEL_COLUMNS = (*PAIR_COLUMNS, "match")


def evaluate_file(
    path: Path, *, options: Options, report: Report, progress: Progress
) -> Evaluation:
    """Rows that cannot be used are left out, and rejected in the report."""
    if path.is_fifo():
        raise Refused(f"{path} is a pipe, and the truth is read more than once. Save it first.")
    not_labels = _why_not(path, LABEL_COLUMNS)
    if not not_labels:
        return evaluate_pairs(path, options, report, progress)
    not_groups = _why_not(path, GROUP_COLUMNS)
    if not not_groups:
        return evaluate_groups(path, options, report, progress)
    if not_groups == not_labels:
        raise Refused(not_groups)
    raise Refused(f"{not_groups} A file of pairs needs {', '.join(LABEL_COLUMNS)} instead.")


def _why_not(path: Path, columns: Sequence[str]) -> str | None:
    try:
        with open_table(path, required=columns):
            return None
    except Refused as refusal:
        return str(refusal)
