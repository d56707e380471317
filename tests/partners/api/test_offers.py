from urllib.parse import quote

import pytest

from catalog.models import Offer
from partners.api import limits

MESSY = (
    "id,title,description,price,shipping_price,gtin,availability,tags,additional_image_link,Size\n"
    'A,=1+1  Bell,<p>Use &lt;b&gt; tags</p>,"R$ 0,125","4,90",7.89E+12,12,a|b,https://x.example/b,XL\n'
)


def stored():
    return list(Offer.objects.order_by("pk").values())


@pytest.mark.parametrize("name", ["a/b", "/", "a/../b/", "批次 é?#%2F", "batch", "withdrawals"])
def test_any_id_can_be_put_read_changed_and_withdrawn(partner, name):
    address = f"offers/{quote(name, safe='')}"

    created = partner.call(f"PUT {address}", {"title": "Bell", "price": 5})
    changed = partner.call(f"PATCH {address}", {"price": "6,50"})
    withdrawn = partner.call(f"DELETE {address}")

    assert [each.status_code for each in (created, changed, withdrawn)] == [201, 200, 204]
    offer = partner.get(created["Location"]).json()
    assert (offer["id"], offer["title"], offer["price"]) == (name, "Bell", "6.50")
    assert (offer["status"], offer["available"]) == ("withdrawn", False)


def test_sellers_text_comes_back_unchanged(partner):
    title, description = '=HYPERLINK("x") <b>&</b> 🚲', "<p>Two  spaces</p>"

    offer = partner.call("PUT offers/A", {"title": title, "description": description}).json()

    assert (offer["title"], offer["sent"]["description"]) == (title, description)


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_what_was_read_can_be_put_back_without_any_change(partner, import_waiting, is_withdrawn):
    partner.upload(MESSY)
    import_waiting()
    if is_withdrawn:
        partner.call("DELETE offers/A")
    before = stored()

    single = partner.call("PUT offers/A", partner.read("offers/A"))
    batch = partner.call("PUT offers", {"offers": [single.json()]})

    assert (single.status_code, batch.json()["unchanged"]) == (200, 1)
    assert stored() == before


def test_editing_one_field_of_what_was_read_changes_only_that(partner, import_waiting):
    partner.upload(MESSY)
    import_waiting()
    edited = partner.read("offers/A") | {"brand": "Arvo"}

    partner.call("PUT offers/A", edited)

    ignored = {"sent": None, "updated_at": None}
    assert partner.read("offers/A") | ignored == edited | ignored
    assert edited["attributes"] == {"size": "XL"}


def test_withdrawn_offer_is_listed_again_when_put_without_its_status(partner):
    offer = partner.call("PUT offers/A", {"title": "Bell"}).json()
    partner.call("DELETE offers/A")
    assert partner.call("PUT offers/A", partner.read("offers/A") | {"price": 5}).status_code == 422

    revived = partner.call("PUT offers/A", offer).json()

    assert (revived["status"], revived["available"]) == ("listed", True)


def test_text_under_a_read_only_name_is_the_sellers_own(partner):
    sent = {"title": "Bell", "category": "Cycling > Bells", "warnings": "Loud"}

    offer = partner.call("PUT offers/A", sent).json()

    assert (offer["product_type"], offer["attributes"]) == ("Cycling > Bells", {"warnings": "Loud"})


def test_batch_stores_the_good_offers_and_names_the_places_of_the_others(partner):
    same = partner.call("PUT offers/A", {"title": "Bell"}).json()
    offers = [same, {"id": "B"}, {"id": "C", "title": "Oil"}]

    tried = partner.call("PUT offers?dry_run=true", {"offers": offers}).json()
    assert Offer.objects.count() == 1
    report = partner.call("PUT offers", {"offers": offers}).json()

    assert report == tried
    assert (report["created"], report["unchanged"]) == (1, 1)
    assert [(each["row"], each["id"]) for each in report["rejected"]] == [(2, "B")]


def test_list_filters_by_status_and_id(partner):
    partner.call("PUT offers", {"offers": [{"id": name, "title": "Bell"} for name in "ABC"]})

    answer = partner.call("POST withdrawals", {"ids": ["B", "B", "Z"]}).json()

    def found(query):
        return "".join(offer["id"] for offer in partner.read(f"offers?{query}")["results"])

    assert answer == {"withdrawn": 1, "unknown": ["Z"]}
    assert [*map(found, ("status=listed", "status=withdrawn", "id=A&id=B"))] == ["AC", "B", "AB"]


def test_seller_cannot_change_anothers_offer(partner, rival):
    rival.call("PUT offers/A", {"title": "Bell", "price": 5})
    before = stored()

    assert partner.call("PATCH offers/A", {"price": 1}).status_code == 404
    assert partner.call("DELETE offers/A").status_code == 404
    assert partner.call("POST withdrawals", {"ids": ["A"]}).json()["unknown"] == ["A"]
    assert partner.call("PUT offers/A", {"title": "Pump", "seller": "rival"}).status_code == 422
    assert stored() == before


@pytest.mark.parametrize(
    ("request_line", "body", "status", "cause"),
    [
        ("PUT offers/A", {}, 422, "no title"),
        ("PUT offers/A", {"id": "B", "title": "Bell"}, 422, "another offer"),
        ("PUT offers/%20A", {"title": "Bell"}, 422, "space"),
        ("PUT offers/A", {"title": "Be\0ll"}, 422, ""),
        ("PUT offers/A", {"title": "\ud800"}, 400, "surrogate"),
        ("PUT offers/A", {"title": "Bell", "price": float("nan")}, 400, "NaN"),
        ("PUT offers/A", [], 400, "object"),
        ("PUT offers/A", None, 400, "no body"),
        ("PUT offers?dryrun=true", {"offers": [{"id": "A", "title": "Bell"}]}, 400, "dry_run"),
        ("PUT offers", {"offers": [{}] * (limits.BATCH + 1)}, 413, "1,000 offers"),
        ("PUT offers", {"offers": [{}] * 400_000}, 413, "655,360 values"),
        ("PUT offers", {"offers": [{"a": [1.5] * 700_000}]}, 413, "655,360 values"),
        ("PUT offers/A", {"title": "x" * limits.BODY_BYTES}, 413, "10 MB"),
        ("POST offers/A", {}, 405, "POST"),
    ],
    ids=lambda value: value if isinstance(value, str | int) else "",
)
def test_bad_request_is_a_problem_that_names_the_cause(partner, request_line, body, status, cause):
    response = partner.call(request_line, body)

    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json")
    assert cause in response.json()["detail"]
    assert not Offer.objects.exists()


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ('{"a":' * 21 + "1" + "}" * 21, {}, 400),
        ("[" * 100_000, {}, 400),
        ('{"title": "Bell", "price": 1e99999999999999999999}', {}, 400),
        ('{"title": "Bell", "price": 1e999999999}', {}, 422),
        ("{}", {"Accept": "text/html"}, 406),
        ("{}", {"Transfer-Encoding": "chunked"}, 411),
        ("title=Bell", {"Content-Type": "text/plain"}, 415),
    ],
    ids=lambda value: str(value)[:12],
)
def test_unreadable_request_is_a_problem(partner, body, headers, status):
    response = partner.put("/api/v1/offers/A", body, "application/json", headers=headers)

    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json")


def test_a_path_is_no_photo_and_costs_no_offer(partner):
    offer = partner.call("PUT offers/A", {"title": "Bell", "image_link": "/etc/hostname"}).json()

    assert (offer["image_link"], offer["additional_image_link"], offer["photo"]["status"]) == (
        "",
        [],
        "none",
    )
    assert "not an http" in offer["warnings"][0]


def test_refusals_keep_their_english_and_have_a_code(partner):
    offer = {"id": "A", "title": "Bell", "price": "-1"}

    alone = partner.call("PUT offers/A", offer).json()
    [entry] = partner.call("PUT offers", {"offers": [offer]}).json()["rejected"]

    assert alone["detail"] == entry["reason"] == "The price '-1' is negative."
    assert alone["code"] == entry["code"] == "price_negative"
