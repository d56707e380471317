import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog import limits
from feeds.uploads.mappings import load_mapping
from feeds.uploads.selectors import uploads_of
from tests.support.selling import Portal

FOREIGN = "Nummer;Ware;Kosten\nA1;Kettle;12,50\nA2;Mug;3,00\n"
CHOICES = {"column-0": "id", "column-1": "title", "column-2": "price"}


@pytest.fixture
def portal(db):
    return Portal("acme")


def counts(page):
    return {count.label: count.number for count in page.context["counts"] if count.number}


def test_first_visit_says_what_to_do_and_its_template_imports_cleanly(portal):
    assert "Send the file you already have" in portal.get("/portal").text

    assert counts(portal.drop(portal.get("/portal/template.csv").content)) == {"New": 1}


def test_nothing_is_stored_until_the_seller_confirms(portal):
    page = portal.drop("id,title,price\nA1,Kettle,10\nA2,,4\n")
    assert counts(page) == {"New": 1, "Rows left out": 1}
    assert page.context["sheet"].first_rows[0] == ["A1", "Kettle", "10.00"]
    assert not portal.offers()

    assert "Imported" in portal.confirm().text
    assert [offer.title for offer in portal.offers()] == ["Kettle"]


def test_cancelled_file_cannot_be_imported(portal):
    step = portal.drop("id,title\nA1,Kettle\n").context["step"]
    portal.press("cancel")
    portal.press("cancel")

    assert "Cancelled" in portal.press("confirm", step=step).text
    assert not portal.offers()


def test_unknown_headings_are_asked_about_once(portal):
    assert portal.drop(FOREIGN).context["sheet"].missing == ["Id (SKU)", "Title"]

    assert counts(portal.press("check", **CHOICES)) == {"New": 2}
    assert counts(portal.drop(FOREIGN.replace("Ware", "WARE"))) == {"New": 2}


def test_choice_can_be_changed_under_another_spelling_or_forgotten(portal):
    portal.drop(FOREIGN)
    portal.press("check", **CHOICES)
    portal.drop(FOREIGN.replace("Kosten", "KOSTEN"))

    portal.press("check", **CHOICES | {"column-2": "shipping_price"})
    saved = load_mapping(portal.seller_id)
    assert saved == {"Nummer": "id", "Ware": "title", "KOSTEN": "shipping_price"}

    assert portal.press("check", forget="").context["sheet"].missing


def test_impossible_choice_is_refused_and_not_saved(portal):
    portal.drop(FOREIGN)

    assert "cannot be mapped" in portal.press("check", **{"column-0": "colour"}).text
    assert "is not merge" in portal.press("check", mode="other", **CHOICES).text
    assert load_mapping(portal.seller_id) == {}


def test_price_list_sent_in_the_wrong_mode_needs_no_second_sending(portal):
    portal.stock("A1", price="10")
    portal.drop("id,price\nA1,12\n")

    assert counts(portal.press("check", mode="update")) == {"Changed": 1}
    portal.confirm()
    assert [(offer.title, offer.price) for offer in portal.offers()] == [("Kettle A1", 12)]


@pytest.fixture
def held(portal):
    """A replacement of thirty offers by one, confirmed with a double click."""
    portal.stock(*(f"A{number}" for number in range(30)))
    step = portal.drop("id,title\nA0,Kettle A0\n", mode="replace").context["step"]
    portal.press("confirm", step=step)
    return portal.press("confirm", step=step)


def test_held_replacement_asks_before_it_withdraws(portal, held):
    assert "Withdraw 29 offers?" in held.text
    assert portal.offers().filter(withdrawn_at=None).count() == 30

    assert counts(portal.confirm())["Withdrawn"] == 29
    assert portal.offers().filter(withdrawn_at=None).count() == 1


def test_held_replacement_can_keep_the_other_offers(portal, held):
    portal.press("check", mode="merge")

    assert "Imported" in portal.confirm().text
    assert portal.offers().filter(withdrawn_at=None).count() == 30


def test_problems_are_paged_stay_text_and_can_be_downloaded(portal):
    rows = "".join(f"=<b>{number}</b>,\n" for number in range(30))
    first = portal.drop(f"id,title\n{rows}", name="<b>.csv")
    second = portal.get(portal.page, {"page": 2})
    report = b"".join(portal.get(f"{portal.page}/report.csv").streaming_content).decode()

    assert [len(each.context["page"]) for each in (first, second)] == [10, 10]
    assert "<b>" not in first.text + portal.get("/portal").text
    assert "Confirm and import" not in first.text
    assert report.count(",'=<b>") == 30


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0", b"PK\x03\x04cut", b"[{"])
def test_unreadable_file_gets_its_reason(portal, content):
    page = portal.drop(content)

    assert "We could not use this file" in page.text
    assert page.context["upload"].error


def test_progress_reloads_the_page_only_when_there_is_an_outcome(portal):
    file = SimpleUploadedFile("offers.csv", b"id,title\nA1,Kettle\n")
    portal.page = portal.post("/portal/uploads", {"file": file})["Location"]
    assert "Checking" in portal.get(f"{portal.page}/progress").text

    portal.settle()
    assert portal.get(f"{portal.page}/progress")["HX-Refresh"] == "true"


@pytest.mark.parametrize("size", [11, 100_000])
def test_file_past_the_limit_is_refused(portal, monkeypatch, size):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    sent = {"file": SimpleUploadedFile("offers.csv", b"x" * size)}
    response = portal.post("/portal/uploads", sent, headers={"Accept": "application/json"})

    assert (response.status_code, "at most" in response.json()["error"]) == (413, True)
    assert not uploads_of(portal.seller_id)


def test_form_without_a_file_says_so(portal):
    assert "Choose a file first" in portal.post("/portal/uploads", follow=True).text


def test_problems_unknown_columns_and_changes_stand_above_confirm(portal):
    portal.stock("A", "B", price="5")

    page = portal.drop("id,title,price,Lagerplatz\nA,Kettle A,6,x\nB,Kettle B,5,\nC,,1,\n").text

    above = page[: page.index("Confirm and import")]
    assert "The row has no title." in above
    assert "details of the product: Lagerplatz" in above
    assert "<bdi>5</bdi> → <bdi>6</bdi>" in above


def test_prices_and_stock_only_is_what_it_says(portal):
    portal.stock("A", price="5")
    mode = next(
        mode
        for mode, words in portal.get("/portal").context["modes"].items()
        if words[0] == "Update prices and stock only"
    )

    portal.drop("id,title,price\nA,KTL,6\n", mode)
    portal.confirm()

    assert list(portal.offers().values_list("title", "price")) == [("Kettle A", 6)]


def test_saving_settles_a_column_that_was_asked_about(portal):
    assert portal.drop("id,title,Col3\nA,Bell,12.90\n").context["problem_count"] == 1
    assert portal.press("check", **{"column-2": "attribute"}).context["problem_count"] == 0


def test_header_row_can_be_chosen(portal):
    page = portal.drop("Code,Name\n77,Acme Ltd\nsku,title,price\nA,Bell,5\n")
    assert (3, "sku · title · price") in page.context["sheet"].header_choices

    portal.press("check", header_row="3", **{"column-0": "ignore"})
    portal.confirm()

    assert list(portal.offers().values_list("external_id", "price")) == [("A", 5)]


def test_admin_sends_a_file_for_any_seller_with_the_same_preview(portal, admin):
    portal.stock("A", price="5")
    portal.force_login(admin)
    file = SimpleUploadedFile("offers.csv", b"Nr,Col2\nA,6\n")
    sent = {"file": file, "mode": "prices", "seller": portal.offers()[0].seller.name}
    portal.page = portal.post("/portal/uploads", sent)["Location"]
    assert portal.settle().context["sheet"].missing

    assert counts(portal.press("check", **{"column-0": "id", "column-1": "price"})) == {
        "Changed": 1
    }
    assert portal.offers().get().price == 5
    portal.confirm()

    assert portal.offers().get().price == 6
    assert load_mapping(portal.seller_id) == {"Nr": "id", "Col2": "price"}
