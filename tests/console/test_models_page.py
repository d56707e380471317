import csv
import io

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from common.progress import SILENT
from engines.runs.training_requests import SAME_DATA
from engines.versions.selectors import active_version, is_pinned
from jobs.models import Job
from jobs.services import request_job
from matcher.review.answers.labels import import_labels
from recall.review.asking import ask_about_tag
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.support.flagging import sound_catalog, stray
from tests.support.recalling import Storefront
from tests.support.versions import version

KIND = "match-decision"


def downloaded(client, queue):
    text = client.get("/models/labels", {"queue": queue}).getvalue().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text)))


def test_every_kind_has_a_page_even_without_versions(as_admin):
    version("home-made")
    pages = {
        kind.name: as_admin.get("/models", {"kind": kind.name}).text
        for kind in as_admin.get("/models").context["kinds"]
    }

    assert 'id="version-1"' in pages.pop("home-made")
    assert all("No version yet" in page for page in pages.values())
    assert as_admin.get("/models?kind=unknown").status_code == 404


def test_one_table_compares_the_versions_with_one_action_for_each(as_admin):
    version(), version(labels=40), version(labels=50)
    version(labels=60, active=False, refusal="Clearly worse: loss 0.9.")

    page = as_admin.get("/models").text
    rows = [
        " ".join(strip_tags(row.replace("<", " <")).split())
        for row in page.split('<tr id="version-')[1:]
    ]

    assert "Clearly worse: loss 0.9." in rows[0]
    assert rows[1].endswith("50 1,200 50 98.2% 98.0%")
    assert rows[2].endswith("Roll back")
    assert "– – – Activate Too few labels to measure it." in rows[3]
    assert page.count('class="series-key"') == 3


def test_page_says_what_each_network_adds_or_why_that_is_unknown(as_admin):
    def networks():
        page = as_admin.get("/models").text
        return " ".join(strip_tags(page.split('id="networks"')[1].split("</section>")[0]).split())

    version("match-decision")
    assert "Text network Not trained It is trained once there are enough labels" in networks()

    photos = version("match-photo")
    gains = {"match-text": {"without": 0.2, "with": 0.21, "examples": 1234}}
    version("match-text", active=False, gains=gains, parts=[photos])
    version("match-decision", parts=[photos])

    assert "Text network Not in use 0.200 0.210 1,234" in networks()
    assert "Photo network In use Not measured yet" in networks()


def test_second_click_on_roll_back_goes_no_further(as_admin):
    _, second, _ = version(), version(), version()
    assert "Roll back to version 2?" in as_admin.get("/models/roll-back").text
    assert not is_pinned(KIND)

    for _ in range(2):
        page = as_admin.post("/models/roll-back", {"active": 3}, follow=True).text

    assert active_version(KIND) == second
    assert "Nothing was changed" in page


def test_activated_version_is_pinned_until_the_admin_unpins_it(as_admin):
    first, _ = version(), version()

    as_admin.post("/models/activate?version=1")
    version()
    assert active_version(KIND) == first

    as_admin.post("/models/unpin")
    assert version() == active_version(KIND)


@pytest.mark.parametrize(
    "action", ["activate?version=1", "activate?version=²", "roll-back", "train?kind=match-text"]
)
def test_what_cannot_be_done_is_explained(as_admin, action):
    version()

    [message] = as_admin.post(f"/models/{action}", follow=True).context["messages"]

    assert message.level_tag == "warning"
    assert not is_pinned(KIND)


def test_training_does_not_queue_behind_a_run_that_waits_for_more(as_admin):
    request_job(kind="recall", delay_seconds=600)

    for _ in range(2):
        as_admin.post("/models/train?kind=tag-vectors")

    assert Job.objects.filter(run_after__lte=timezone.now()).count() == Job.objects.count() == 2


def test_training_on_request_takes_in_a_small_change_and_says_when_there_is_none(
    as_admin, tmp_path, work_off
):
    def train():
        as_admin.post("/models/train?kind=tag-vectors")
        work_off()
        return as_admin.get("/models?kind=tag-vectors").text

    shop = Storefront(tmp_path).stock().build()
    Job.objects.all().delete()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jobs.outbox.SUBSCRIPTIONS", {})
        assert SAME_DATA in train()

        shop.send("tent0", title="Tent stove kettle mug")
        shop.build()
        assert active_version("tag-vectors").number == 1
        assert "Tag vectors, version 2, is active." in train()


def test_match_labels_are_safe_in_a_spreadsheet_and_can_be_ingested(as_admin, stock):
    stock({"id": "=1+1", "title": "Kettle"}, {"id": "B", "title": "Pan", "seller": "Bazar"})
    header = "left_seller,left_id,right_seller,right_id,match"
    import_labels(io.BytesIO(f"{header}\nAcme,=1+1,Bazar,B,0\n".encode()), progress=SILENT)

    assert downloaded(as_admin, "match") == [
        header.split(","),
        ["Acme", "'=1+1", "Bazar", "B", "0"],
    ]
    report = import_labels(io.BytesIO(as_admin.get("/models/labels").getvalue()), progress=SILENT)
    assert (report.unchanged, report.rejected) == (1, [])


def test_labels_of_the_tag_network_name_their_subject_and_curator(as_admin, curator, tmp_path):
    Storefront(tmp_path).stock().campers(10).build()
    ask_about_tag(key="mug", curator=curator)
    edge = open_items("edges").first()
    record_decision(item_id=edge.pk, curator=curator, verdict="confirm")
    record_decision(item_id=open_items("tags").get(key="mug").pk, curator=curator, verdict="ban")

    assert downloaded(as_admin, "edges")[1][:4] == [*edge.key.split("|"), "confirm", "curator"]
    assert downloaded(as_admin, "tags")[1][:4] == ["mug", "", "ban", "curator"]
    assert len(downloaded(as_admin, "appeals")) == 1


def test_labels_of_offers_name_the_category_that_they_were_left_in(as_admin, curator):
    sound_catalog()
    offer = stray("Phone")
    record_decision(item_id=open_items("anomalies").get().pk, curator=curator, verdict="belongs")

    [_, row] = downloaded(as_admin, "anomalies")

    assert row[:4] == [offer.seller.name, offer.external_id, offer.category.path, "belongs"]


def test_page_takes_few_queries_however_many_versions(as_admin, django_assert_max_num_queries):
    for _ in range(20):
        version(labels=10, parts=[version("match-text", active=False)])

    with django_assert_max_num_queries(14):
        assert "1–15 of 20" in as_admin.get("/models").text
