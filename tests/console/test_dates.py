import re
import runpy
from datetime import UTC, datetime

import pytest
from django.template import Context, Template
from django.utils import timezone, translation

from tests.support.messages import ROOT

MOMENT = datetime(2026, 3, 4, 17, 5, tzinfo=UTC)


def written(expression):
    return Template("{{ " + expression + " }}").render(Context({"at": MOMENT}))


@pytest.mark.parametrize(("language", "day"), [("en", "4 Mar 2026"), ("pt-br", "04/03/2026")])
def test_each_language_has_one_format_which_states_the_zone(language, day):
    moments = ("at", 'at|date:"DATETIME_FORMAT"', 'at|date:"SHORT_DATETIME_FORMAT"')
    with translation.override(language):
        assert set(map(written, moments)) == {f"{day}, 17:05 UTC"}
        assert set(map(written, ("at|date", 'at|date:"SHORT_DATE_FORMAT"'))) == {day}


@pytest.mark.parametrize(
    ("zone", "time"), [("America/Sao_Paulo", "14:05 UTC-03"), ("Europe/Warsaw", "18:05 CET")]
)
def test_zone_is_named_by_its_letters_or_else_its_offset(zone, time):
    with timezone.override(zone):
        pattern = runpy.run_path(str(ROOT / "sortiment" / "formats" / "__init__.py"))["ZONE"]
        assert written(f'at|date:"H:i {pattern}"') == time


def test_no_page_has_a_date_format_of_its_own():
    # "c" and "Y-m-d" are for attributes, which nobody reads.
    own = re.compile(r"""\|time\b|\|date:["'](?!(c|Y-m-d|(SHORT_)?DATE(TIME)?_FORMAT)["'])""")

    assert not [
        path for path in (ROOT / "templates").rglob("*.html") if own.search(path.read_text())
    ]
