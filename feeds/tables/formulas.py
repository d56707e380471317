"""Keeping a spreadsheet from running a seller's text as a formula, reversibly."""

import re

# Text that already begins with apostrophes gets one more, so that removing one is always right.
_RUNS_AS_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# How a spreadsheet is told to keep the zeros of 00123.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def neutralise(text: str) -> str:
    return "'" + text if _RUNS_AS_FORMULA.match(text) else text


def restore(cell: str) -> str:
    if cell.startswith("'") and _RUNS_AS_FORMULA.match(cell):
        return cell[1:]
    if kept_as_text := _TEXT_FORMULA.fullmatch(cell):
        return kept_as_text[1]
    return cell
