import gzip
import io
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from common.errors import Refused
from jobs.models import Job
from recall.events.intake import erase_shopper, import_events
from recall.events.times import Clock
from recall.models import MICROSECONDS, Shopper, ShopperEvent
from tests.support.recalling import Storefront
from tests.support.threads import at_once

HEADER = "user,seller,id,event,timestamp"
WHEN = "2024-05-31T14:30:00Z"


def ingest(*lines):
    return import_events(io.BytesIO("\n".join([HEADER, *lines, ""]).encode()))


def stored(*fields):
    return list(ShopperEvent.objects.order_by("pk").values_list(*fields))


def moment(microseconds):
    return datetime.fromtimestamp(microseconds / MICROSECONDS, UTC).isoformat()


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-31T14:30:00Z",
        "2024-05-31t14:30:00z",
        "2024-05-31T14:30:00.000000000Z",
        "2024-05-31T16:30+02:00",
        "2024-05-31 14:30:00 UTC",
        "2024-05-31 11:30:00 -0300",
        "2024-05-31 11:30",
        "2024/5/31 11:30",
        "2024年5月31日 11:30",
        "20240531T143000Z",
        "20240531113000",
        "1717165800",
        "1717165800.0",
        "1717165800000",
        "31/05/2024 11:30",
        "31.05.24 11:30:00",
        "5/31/2024 11:30 AM",
        "31 May 2024 11:30",
        "Fri, 31 May 2024 14:30:00 GMT",
        "Fri May 31 2024 10:30:00 GMT-0400 (Eastern Daylight Time)",
    ],
)
def test_time_is_read_however_it_is_written(text, settings):
    settings.TIME_ZONE = "America/Sao_Paulo"

    assert moment(Clock().read(text)) == "2024-05-31T14:30:00+00:00"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *((text, "cannot be read") for text in ("soon", "14:30", "May 2024", "2024-05", "0", "-1")),
        *((text, "cannot be read") for text in ("45443", "1.71717E+12", "9" * 5000, "٢٠٢٤")),
        *((text, "cannot be read") for text in ("2024-02-30", "2024-13-01 9:00", "31/13/2024")),
        *((text, "cannot be read") for text in ("2024-05-31 9:00 CST", "2024-05-31 9:00 +9999")),
        ("01/02/2024", "the day or with the month"),
        ("1970-01-01T00:00:00Z", "before 1990"),
        ("0001-01-01T00:00:00+14:00", "before 1990"),
        ("9999-12-31", "in the future"),
        ("9999999999", "in the future"),
    ],
    ids=lambda text: text[:30],
)
def test_doubtful_time_is_refused_not_guessed(text, reason):
    with pytest.raises(Refused, match=reason):
        Clock().read(text)


def test_clock_may_be_a_little_fast(storefront):
    storefront.stock()
    soon, later = ((timezone.now() + timedelta(minutes=n)).isoformat() for n in (2, 60))

    report = ingest(f"ana,shop,tent0,view,{soon}", f"ana,shop,tent1,view,{later}")

    assert [entry["id"] for entry in report.rejected] == ["tent1"]
    assert stored("offer__external_id") == [("tent0",)]


@pytest.mark.parametrize(
    ("others", "day"),
    [
        (["31/05/2024"], "2024-02-01"),
        (["05/31/2024"], "2024-01-02"),
        (["31/05/2024", "05/31/2024"], None),
        ([], None),
    ],
)
def test_rest_of_the_file_tells_the_day_from_the_month(storefront, others, day):
    storefront.stock()

    ingest("ana,shop,tent0,view,01/02/2024", *(f"bo,shop,mug0,view,{each}" for each in others))

    days = {user: moment(at)[:10] for user, at in stored("shopper__name", "at")}
    assert days.get("ana") == day


def test_bad_rows_are_named_and_leave_nothing_behind(storefront):
    storefront.stock()

    report = ingest(
        f"ana,shop,tent0,PURCHASE,{WHEN}",
        f"bo,shop,nothing,view,{WHEN}",
        f"bo,shop,tent0,like,{WHEN}",
        "bo,shop,tent0,view,",
        f"{'b' * 201},shop,tent0,view,{WHEN}",
        f"b\0o,shop,tent0,view,{WHEN}",
    )

    causes = ["no offer 'nothing'", "not 'like'", "no timestamp", "longer than 200", "NUL"]
    assert [entry["row"] for entry in report.rejected] == [3, 4, 5, 6, 7]
    assert all(cause in e["reason"] for cause, e in zip(causes, report.rejected, strict=True))
    assert stored("shopper__name", "action") == [("ana", "purchase")]
    assert Shopper.objects.count() == 1


def test_repeats_are_unchanged_and_equal_times_keep_their_order(storefront):
    storefront.stock()
    lines = [f"ana,shop,{name},view,{WHEN}" for name in ("mug3", "tent0", "mug3", "kettle1")]

    first, again = ingest(*lines), ingest(*lines)

    assert (first.created, first.unchanged, again.created, again.unchanged) == (3, 1, 0, 4)
    assert stored("offer__external_id") == [("mug3",), ("tent0",), ("kettle1",)]


def test_long_file_takes_a_few_queries_and_asks_for_a_build(storefront):
    storefront.stock()
    with CaptureQueriesContext(connection) as queries:
        report = ingest(*(f"u{n % 50},shop,tent0,view,{1717165800 + n}" for n in range(4_100)))

    assert report.created == ShopperEvent.objects.count() == 4_100
    assert len(queries) < 25
    assert Job.objects.filter(kind="recall", status=Job.Status.WAITING).exists()


def test_file_that_is_cut_short_stores_nothing(storefront):
    storefront.stock()
    lines = (f"ana,shop,tent0,view,{1717165800 + n}" for n in range(3_000))

    with pytest.raises(Refused, match="cut short"):
        import_events(io.BytesIO(gzip.compress("\n".join([HEADER, *lines]).encode())[:-20]))

    assert not Shopper.objects.exists()


@pytest.mark.concurrency
def test_batch_that_arrives_thrice_at_once_is_stored_once(transactional_db, tmp_path):
    Storefront(tmp_path).stock()
    lines = [f"u{n % 40},shop,tent0,view,{1717165800 + n}" for n in range(400)]

    reports = at_once(*(lambda step=step: ingest(*lines[::step]) for step in (1, -1, 1)))

    assert sum(report.created for report in reports) == ShopperEvent.objects.count() == 400


@pytest.mark.concurrency
def test_erasure_during_a_post_takes_all_of_it_or_none(transactional_db, tmp_path):
    Storefront(tmp_path).stock()
    lines = [f"ana,shop,tent0,view,{1717165800 + n}" for n in range(50)]
    for _ in range(8):
        ingest(f"ana,shop,mug0,view,{WHEN}")

        at_once(lambda: ingest(*lines), lambda: erase_shopper("ana"))

        assert stored("offer__external_id") in ([], [("tent0",)] * 50)
