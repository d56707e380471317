"""What an admin reads is what the catalog holds."""

import re

import pytest
from django.conf import settings
from django.utils import timezone
from django.utils.html import strip_tags

from anomalies.engine import ENGINE
from anomalies.exports import queue_table
from catalog.categories.paths import find_category
from catalog.models import Import, PolicyChange
from catalog.policies.definitions import DEFINITIONS
from catalog.policies.pause import PAUSED, set_paused
from catalog.policies.services import load_policies, set_policies
from console.policies.groups import ON_THE_PAGE
from engines.versions.selectors import active_version
from feeds.reverts.services import revert_import
from jobs.models import Job
from tests.support.flagging import LAMPS, assess, file_offers, sound_catalog, stray
from tests.support.recalling import Storefront
from tests.support.versions import version


def text_of(response):
    return " ".join(strip_tags(response.text).split())


def test_a_reverted_upload_leaves_no_offer_seller_or_category_behind(as_admin, stock):
    def counted():
        branches = as_admin.get("/taxonomy?q=o").context["page"]
        return (
            as_admin.get("/").context["catalog"],
            [(each.category.path, each.offers, each.children) for each in branches],
            as_admin.get("/taxonomy/export").getvalue(),
            [each.category for each, _ in as_admin.get("/going-live").context["rows"]],
            [(h.category, h.offers) for h in as_admin.get("/categories").context["page"]],
            [
                re.search(r'<select name="category".*?</select>', as_admin.get(page).text)[0]
                for page in ("/catalog", "/policies")
            ],
        )

    stock({"title": "Kettle", "product_type": "Home > Pots"})
    before = counted()
    junk = "Home > Pots", "Home > Oddments", "Oops > Wrong > Shop"
    stock(
        {"id": "A0", "title": "Kettle", "product_type": "Other"},
        *({"seller": "Bolt", "title": "Junk", "product_type": path} for path in junk),
    )

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    assert counted() == before
    stock({"title": "Sign", "product_type": "Oops > Wrong > Shop"})
    assert ("Oops", 1, 1) in counted()[1]


def test_a_reverted_uploads_category_is_not_suggested_even_before_the_next_run(as_admin):
    sound_catalog()
    offer = stray("Stray phone")
    file_offers("Junk", ["Thing"], seller="Bolt")
    assess(offer, 0.9, suggested=["Junk", LAMPS])
    assert "Junk" in as_admin.get("/review/anomalies").text

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    page = as_admin.get("/review/anomalies").text
    assert ("Stray phone" in page, "Junk" in page) == (True, False)
    assert "Junk" not in str(list(queue_table(None)[1]))


def test_the_tags_of_a_reverted_upload_go_too(as_admin, tmp_path, stock, work_off):
    Storefront(tmp_path).stock().build()
    before = as_admin.get("/").context["network"]["products"]
    stock(*({"title": f"Brass trumpet {size}"} for size in ("small", "large", "tiny")))
    work_off()
    assert as_admin.get("/").context["network"]["products"] > before

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)
    work_off()

    assert as_admin.get("/").context["network"]["products"] == before


def test_the_overview_says_what_is_in_shadow(as_curator, stock):
    stock(
        {"title": "Novel", "product_type": "Books > Crime"}, {"title": "X", "product_type": "Toys"}
    )
    assert "shadow" not in as_curator.get("/").text

    set_policies(values={"shadow": "true"}, category="Books")
    assert "In shadow mode: Books." in text_of(as_curator.get("/"))
    set_policies(values={"shadow": "true"})
    assert "The whole catalog is in shadow mode." in as_curator.get("/").text


def test_reverting_a_row_of_shadow_mode_asks_first(as_admin, stock):
    stock({"title": "Novel", "product_type": "Books"})
    set_policies(values={"shadow": "true"}, category="Books")
    books, form = find_category("Books").pk, {"change": PolicyChange.objects.get().pk}

    assert "Take “Books” live?" in as_admin.post("/policies/revert", form).text
    as_admin.post(f"/policies?category={books}", {"clear": "shadow"})
    assert load_policies().value("shadow", books)

    as_admin.post("/policies/revert", form | {"switch": "true"})
    assert not load_policies().value("shadow", books)


def test_policies_are_grouped_without_the_two_switches_and_shares_are_percentages(as_admin):
    assert sorted([*ON_THE_PAGE, "paused", "shadow"]) == sorted(DEFINITIONS)
    set_policies(values={"merge_at": "0.8", "delivery_weight": "0.00001"})

    page = as_admin.get("/policies").text
    fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', page))

    assert (fields["merge_at"], fields["delivery_weight"]) == ("80%", "0.001%")
    assert 'placeholder="99%"' in page
    assert "Merge without review from Whole catalog not set 80%" in text_of(
        as_admin.get("/policies/history")
    )


@pytest.mark.parametrize(("labels", "is_measured"), [(4, False), (19, False), (40, True)])
def test_no_metric_is_shown_from_too_few_labels(as_admin, labels, is_measured):
    version(labels=labels)

    page = as_admin.get("/models").text

    assert ("Average precision" in page, "Too few labels" in page) == (is_measured, not is_measured)
    assert ("A lower loss" in page) == ("Held-out loss" in page)
    assert bool(as_admin.get("/").context["learnt"]) == is_measured


def test_training_is_refused_in_a_pause_and_made_up_for_if_a_pause_overtakes_it(
    as_admin, tmp_path, work_off
):
    shop = Storefront(tmp_path).stock().build()
    shop.send("tent0", title="Tent stove kettle mug")
    as_admin.post("/models/train?kind=tag-vectors")
    set_paused(paused=True)
    refusal = as_admin.post("/models/train?kind=tag-vectors", follow=True)
    assert "Resume it first." in refusal.text
    work_off()
    assert PAUSED in as_admin.get("/models?kind=tag-vectors").text

    set_paused(paused=False)
    work_off()

    assert active_version("tag-vectors").number == 2
    assert "paused" not in as_admin.get("/models?kind=tag-vectors").text


@pytest.mark.parametrize("versions", [1, 2])
def test_the_versions_have_a_footer_only_with_something_to_say(as_admin, versions):
    for _ in range(versions):
        version("tag-vectors")

    page = as_admin.get("/models?kind=tag-vectors").text
    table = re.search(r'<section id="versions".*?</section>', page, re.DOTALL)[0]

    assert ("<footer" in table) == ("Roll back returns" in table) == (versions > 1)


def test_the_overview_forgets_a_pause_that_is_over(as_admin):
    for note in (PAUSED, ENGINE.idle_note):
        Job.objects.create(kind=ENGINE.job, note=note, status="done", finished_at=timezone.now())

    page = text_of(as_admin.get("/activity?seen=0"))

    assert (PAUSED in page, ENGINE.idle_note in page) == (False, True)


def test_work_that_ended_alike_is_one_line(as_admin):
    ended = {"status": "done", "finished_at": timezone.now()}
    Job.objects.create(kind="match", note="Merged 3.", **ended)
    Job.objects.bulk_create(Job(kind=kind, **ended) for kind in ["match", "uploads"] * 20)

    overview, history = text_of(as_admin.get("/activity?seen=0")), text_of(as_admin.get("/jobs"))

    assert (overview.count("Importing uploads"), overview.count("Merged 3.")) == (1, 1)
    assert re.findall(r"Importing uploads \w+ \w+", history) == ["Importing uploads 20 times"]
    assert as_admin.get("/jobs").context["page"].paginator.count == 3


def test_no_sentence_shows_a_command_or_the_name_of_a_policy():
    catalog = (settings.LOCALE_PATHS[0] / "pt_BR/LC_MESSAGES/django.po").read_text()
    sentences = re.findall(r'^msgid "(.*)"', catalog.replace('"\n"', ""), re.MULTILINE)
    names = "|".join(name for name in DEFINITIONS if "_" in name)
    showing = re.compile(rf"(?<![(-])\b({names})\b|sortiment [a-z]+|match-decision")

    # That one is said only on the command line.
    assert [each for each in sentences if showing.search(each)] == [
        "run `sortiment imports allow %(number)s`"
    ]
