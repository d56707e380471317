import pytest
from django.utils import timezone

from anomalies import names
from anomalies.engine import ENGINE
from anomalies.selectors import reference_offer_ids
from catalog.categories.paths import find_category
from catalog.models import Offer
from catalog.policies.services import set_policies
from catalog.sellers import mark_own
from console.templatetags.frame import product_url
from jobs.models import Job
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.support import flagging
from tests.support.flagging import KETTLES, LAMPS, PHONES, assess, file_offers, filed_under, stray
from tests.support.pictures import store_photo
from tests.support.web import picture

NAMES = "/categories/names"


@pytest.fixture(autouse=True)
def _catalog(db):
    flagging.sound_catalog()


def page_of(path):
    return f"/categories/{find_category(path).pk}"


def test_list_puts_the_most_flagged_first_and_can_be_searched(as_curator):
    stray("Flip phone", path=LAMPS), stray("Car phone", path=LAMPS)
    file_offers("Garden", ["Rake"])

    listed = as_curator.get("/categories").context["page"]

    assert [(each.category.path, each.offers, each.sound_share) for each in listed] == [
        (LAMPS, 8, 0.75),
        ("Garden", 1, None),
        (KETTLES, 6, 1),
        (PHONES, 6, 1),
    ]
    assert len(as_curator.get("/categories?q=home").context["page"]) == 2


def test_category_shows_its_scores_its_own_threshold_and_its_extremes(as_curator):
    set_policies(values={"flag_at": "0.7"}, category=KETTLES)
    stray("Flip phone", 1.0), stray("Teapot", 0.62)

    page = as_curator.get(page_of(KETTLES))

    bars = [(bar.low, bar.count, bar.is_flagged) for bar in page.context["bars"]]
    assert bars == [(0, 6, False), (0.6, 1, False), (0.95, 1, True)]
    assert '<line class="threshold" x1="70%"' in page.text
    assert page.context["most_typical"][0].title == "Kettle 5"
    assert [offer.title for offer in page.context["least_typical"][:2]] == ["Flip phone", "Teapot"]
    assert page.context["reasons"] == [("Wrong category", 1)]


def test_threshold_is_drawn_with_a_point_and_written_with_a_comma_in_portuguese(as_curator):
    set_policies(values={"flag_at": "0.725"}, category=KETTLES)

    page = as_curator.get(page_of(KETTLES), headers={"Accept-Language": "pt-BR"})

    assert '<line class="threshold" x1="72.5%"' in page.text
    assert "72,5%</text>" in page.text


def test_empty_and_unchecked_categories_say_so(as_curator):
    file_offers("Garden", ["Rake"])

    assert "No offer is filed directly here" in as_curator.get(page_of("Home")).text
    assert "have yet to be checked" in as_curator.get(page_of("Garden")).text
    assert as_curator.get(f"/categories/{10**30}").status_code == 404


def test_references_are_added_and_removed_within_their_category(as_curator):
    kettle, lamp = (Offer.objects.get(title=title) for title in ("Kettle 2", "Lamp 2"))
    url = f"{page_of(KETTLES)}/references"

    page = as_curator.post(url, {"add": kettle.pk}, follow=True)
    assert list(page.context["page"]) == [kettle]
    for other in (lamp.pk, "x", 10**30):
        assert "no longer in this" in as_curator.post(url, {"add": other}, follow=True).text

    as_curator.post(url, {"remove": kettle.pk})
    assert reference_offer_ids() == []


def test_name_is_proposed_mapped_changed_and_removed(as_curator):
    mark_own(name="Acme")
    [offer] = file_offers("Luzes", ["Abajur"], seller="Bazar")
    assess(offer, 0, reason="unfiled", suggested=[LAMPS])
    assert f'name="category" list="tree" value="{LAMPS.replace(">", "&gt;")}"' in (
        as_curator.get(NAMES).text
    )

    def send(step, category=""):
        form = {"seller": offer.seller_id, "name": "Luzes", "category": category, "step": step}
        return as_curator.post(f"{NAMES}?show=mapped", form, follow=True)

    [mapping] = send("map", "home>lamps").context["page"]
    assert (mapping.count, filed_under([offer])) == (1, [LAMPS])
    assert "Nothing was changed. There is no category" in send("map", "Lights").text
    send("map", PHONES)
    assert filed_under([offer]) == [PHONES]
    assert send("unmap").context["unmapped_count"] == 1
    assert send("accept").context["unmapped_count"] == 0
    assert filed_under([offer]) == ["Luzes"]


@pytest.mark.parametrize("part", ["photo", "price"])
def test_product_page_leaves_out_what_is_confirmed_wrong(as_curator, curator, part):
    offer, photo = stray("Gold kettle", reason=part), store_photo(picture())
    Offer.objects.filter(pk=offer.pk).update(photo=photo)
    shown = {"photo": photo.sha256, "price": "20.00"}

    item = open_items(names.QUEUE).get()
    record_decision(item_id=item.pk, curator=curator, verdict=f"wrong_{part}")

    for url in ("/catalog?q=gold", product_url(offer.product)):
        text = as_curator.get(url).text
        assert {name for name, trace in shown.items() if trace not in text} == {part}
    assert f"Its {part} is left out." in text


def test_overview_counts_flags_and_hides_idle_runs(as_curator):
    stray("Flip phone")
    for note in ("Stored 7.", *[ENGINE.idle_note] * 7):
        Job.objects.create(kind=names.JOB, status="done", note=note, finished_at=timezone.now())

    page = as_curator.get("/")

    assert page.context["open"]["anomalies"] == 1
    assert ENGINE.idle_note not in page.text
    assert "Stored 7." in page.text
