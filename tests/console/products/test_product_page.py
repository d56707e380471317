import pytest

from catalog.policies.services import set_policies
from console.templatetags.frame import product_url
from matcher.core.offer import PlainOffer
from matcher.variants import Difference
from matcher.words.spec_wording import product_specs, worded_specs


def test_product_and_search_agree_on_the_best_offer_as_weights_change(as_curator, stock, group):
    slow, fast, used = offers = stock(
        {"title": "Kettle", "price": "100", "delivery_days": "5"},
        {"title": "Kettle", "price": "110", "delivery_days": "1"},
        {"title": "Kettle", "price": "50", "condition": "used"},
    )
    group(offers)

    for weight, best in (("0", slow), ("0.1", fast)):
        set_policies(values={"delivery_weight": weight})
        page = as_curator.get(product_url(slow.product))
        assert page.context["winners"] == [best, used]
        assert "Beats the next best on" in page.text
        assert as_curator.get("/catalog").context["results"][0].best == best


@pytest.mark.parametrize(
    ("ours", "theirs", "difference"),
    [
        ({"title": "Phone 128GB"}, {"title": "Phone 256 GB"}, ("Capacity", "256 GB", "128 GB")),
        ({"flavour": "Mint"}, {"flavour": "Lime"}, ("Flavour", "Lime", "Mint")),
        ({"title": "Tea mint"}, {"title": "Tea lime"}, ("Title", "lime", "mint")),
    ],
)
def test_siblings_are_one_sellers_and_say_what_differs(as_curator, stock, ours, theirs, difference):
    model = {"title": "Tea", "item_group_id": "G1"}
    one, other, _ = stock(model | ours, model | theirs, model | {"seller": "Bazar"})

    page = as_curator.get(product_url(one.product))

    [sibling] = page.context["siblings"]
    assert (sibling.offer, sibling.differences) == (other, [Difference(*difference)])
    assert product_url(other.product) in page.text


def test_attributes_come_from_all_of_a_products_offers(as_curator, stock, group):
    offers = stock({"title": "Chaleira 1,7 litros"}, {"title": "Kettle", "description": "220V"})
    group(offers)

    page = as_curator.get(product_url(offers[0].product)).text

    assert "<dt>Contents</dt><dd>1.7 L</dd><dt>Voltage</dt><dd>220 V</dd>" in page


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (
            "Phone 128GB 5000mAh preto",
            {"Capacity": "128 GB", "Battery": "5000 mAh", "Colour": "Black"},
        ),
        (
            'TV KX-3200 55" bivolt',
            {"Dimensions": "55 inches", "Voltage": "Dual voltage", "Model code": "KX3200"},
        ),
        ("Refil pack of 6", {"Pack": "6 units", "Sold as": "Refill"}),
        ("Saga vol. II", {"Volume": "2"}),
    ],
)
def test_attributes_are_worded_unrounded(title, expected):
    assert worded_specs(PlainOffer(0, title)) == expected


def test_policies_page_warns_of_an_unknown_attribute_and_keeps_audits_catalog_wide(as_admin, stock):
    [offer] = stock({"title": "Kettle", "product_type": "Home"})

    page = as_admin.post(
        f"/policies?category={offer.category_id}", {"must_agree": "colour"}, follow=True
    )

    assert "No offer has the attribute" in page.text
    assert "audit_share" not in page.context["form"].fields


def test_the_end_of_a_spaced_model_code_is_no_attribute():
    offers = [PlainOffer(0, "Tablet DN-560V"), PlainOffer(1, "Tablet DN 560V")]

    assert product_specs(offers) == {"Model code": "DN560V"}
