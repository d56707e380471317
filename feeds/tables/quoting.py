"""Lines whose quotation marks are partly text, as in `"Best" pan` and `"Tripod 50""`."""

import re
from functools import cache


def requoted(line: str, following: str, separator: str, width: int) -> str:
    """The first line of a record, written so that `csv` keeps each mark that is text."""
    whole, open_ended, literal, loose = _patterns(separator)
    if whole.fullmatch(line):
        return line
    text = line.rstrip("\r\n")
    ending = line[len(text) :]
    if open_ended.fullmatch(text):
        # Most such cells go on in the next line. But tab-separated text often has no quoting.
        cells = text.split(separator)
        ends_here = following.count(separator) + 1 == width if following else ending
        if separator != "\t" or len(cells) != width or not ends_here:
            return line
    else:
        readings = [literal.findall(text + separator), loose.findall(text + separator)]
        # A program that quotes every cell may forget to double an inch mark.
        if text.count('"') % 2 or all(sound or careless for sound, careless, _ in readings[1]):
            readings.reverse()
        reading = next((r for r in readings if len(r) == width), max(readings, key=len))
        cells = [
            sound[1:-1].replace('""', '"') or rest[1:-1] or bare for sound, rest, bare in reading
        ]
        if cells[-1] == reading[-1][2] and cells[-1].startswith('"') and cells[-1].count('"') == 1:
            return line
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells) + ending


@cache
def _patterns(separator: str) -> tuple[re.Pattern[str], ...]:
    mark = re.escape(separator)
    # Not `(?:…)*+`, which matches wrongly before Python 3.11.5, as on Debian 12.
    begun = r'"[^"]*+(?>(?:""[^"]*+)*)'
    cell = rf' *+(?:{begun}" *+|(?!")[^{mark}\r\n]*+)'
    careless = rf'"(?:(?!{mark} *").)*?"'
    return (
        re.compile(rf"{cell}(?>(?:{mark}{cell})*)\r?\n?"),
        re.compile(rf"(?>(?:{cell}{mark})*) *+{begun}"),
        *(
            re.compile(rf' *+(?:({begun}") *+|({careless_cell}) *+|([^{mark}]*+)){mark}')
            for careless_cell in ("(?!)", careless)
        ),
    )
