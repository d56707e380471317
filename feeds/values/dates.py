import re
from datetime import date, datetime, time

from dateutil import parser
from django.utils import timezone

_YEAR_FIRST = re.compile(r"[0-9]{4}")
_WHOLE_DATE = re.compile(r"[0-9]+\W+\w+\W+[0-9]+|[A-Za-z]+\W+[0-9]+\W+[0-9]{4}|[0-9]{8}")


def read_moment(text: str, otherwise: time, day_first: bool) -> datetime:
    """Raises ValueError unless the text is a date in that order. A bare date gets `otherwise`."""
    if not _WHOLE_DATE.match(text):
        raise ValueError(text)
    year_first = bool(_YEAR_FIRST.match(text))
    default = datetime.combine(date.min, time.min if ":" in text else otherwise)
    moment = parser.parse(
        text.replace("T24:00", "T23:59"),
        default=default,
        dayfirst=day_first and not year_first,
        tzinfos=lambda name, offset: offset,
    )
    # The parser swaps day and month where only that makes a date.
    first = re.match(r"([0-9]{1,2})[/.-][0-9]", text)
    if first and int(first[1]) != (moment.day if day_first else moment.month):
        raise ValueError(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.get_default_timezone())
