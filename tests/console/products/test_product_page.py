from django.urls import reverse

from catalog.policies.services import set_policies
from console.templatetags.frame import product_url
from publishing.publisher import publish_waiting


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


def page_of(name, offer):
    return reverse(name, query={"id": offer.product.public_id})


def test_selector_leads_to_the_nearest_variant(as_curator, stock):
    variants = [("Black", "128GB"), ("Black", "64GB"), ("Preto", "1TB"), ("White", "64GB")]
    offers = stock(*({"title": f"Orbit {a} {b}", "item_group_id": "G"} for a, b in variants))
    publish_waiting()

    colour, capacity = as_curator.get(product_url(offers[0].product)).context["selector"]

    products = [offer.product for offer in offers]
    assert colour.buttons == [
        ("Black", products[0], True, True),
        ("White", products[3], False, False),
    ]
    assert [each.text for each in capacity.buttons] == ["64 GB", "128 GB", "1 TB"]
    assert capacity.buttons[0] == ("64 GB", products[1], False, True)


def test_curator_joins_parts_and_undoes_on_the_page(as_curator, stock):
    one, other = stock({"title": "Tea Assam"}, {"title": "Tea Ceylon"})

    def send(**form):
        page = as_curator.post(page_of("product-family", one), form, follow=True)
        return page, [[value.text for value in values] for _, values in page.context["members"]]

    assert send(join=other.product.public_id)[1] == [["Assam"], ["Ceylon"]]
    assert "but not all" in send(leaving=[one.product_id, other.product_id])[0].text
    page, members = send(leaving=other.product_id)
    assert members == []
    assert len(send(undo=page.context["acts"][0].field)[1]) == 2
    assert "Other products were parted" in as_curator.get(page_of("product-history", one)).text


def test_record_shows_its_sources_and_takes_a_dissenters_value(as_curator, stock, group):
    said = {"Acme": "220V", "Bolt": "220 volts", "Cora": "110V"}
    offers = stock(*({"seller": seller, "title": f"Kettle {v}"} for seller, v in said.items()))
    group(offers)

    def voltage(**form):
        address = page_of("product-record", offers[0])
        form |= {"field": "attribute:voltage"}
        page = (
            as_curator.post(address, form, follow=True)
            if len(form) > 1
            else as_curator.get(address)
        )
        return page.context["attributes"][0]

    row = voltage()
    assert (row.field.text, row.field.winner.sellers) == ("220 V", ["Acme", "Bolt"])
    assert [(each.text, each.sellers) for each in row.others] == [("110 V", ["Cora"])]
    assert row.read_from == "read from the title"
    assert voltage(offer=offers[2].pk).field.text == "110 V"
    assert voltage(value="12").field.text == "12 V"
    assert voltage(leave_out=1).field.text == ""
    assert voltage(reset=1).field.text == "220 V"


def test_admin_manages_a_categorys_attributes(as_admin, stock):
    [offer] = stock(
        {"title": "Shirt 200g", "product_type": "Wear", "tecido": "Linho", "supplier": "A"}
    )

    def listed(**form):
        page = as_admin.post(f"/attributes?category={offer.category_id}", form, follow=True)
        return {each.name: each.examples for each in page.context["page"] if each.is_published}

    assert listed(do="alias", name="Tecido", means="Material") == {
        "material": ["Linho"],
        "weight": ["200 g"],
    }
    assert listed(do="publish", name="weight", unit="kg")["weight"] == ["0.2 kg"]
    assert listed(do="publish", name="supplier")["supplier"] == ["A"]
    assert listed(do="hide", name="weight").keys() == {"material", "supplier"}
    assert listed(name="tecido").keys() == {"tecido", "supplier"}
    assert listed(do="alias", name="?", means="").keys() == {"tecido", "supplier"}


def test_policies_page_warns_of_an_unknown_attribute_and_keeps_audits_catalog_wide(as_admin, stock):
    [offer] = stock({"title": "Kettle", "product_type": "Home"})

    page = as_admin.post(
        f"/policies?category={offer.category_id}", {"must_agree": "colour"}, follow=True
    )

    assert "No offer has the attribute" in page.text
    assert "audit_share" not in page.context["form"].fields
