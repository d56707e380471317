import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from catalog.categories.paths import find_category
from tests.support.flagging import KETTLES, LAMPS, file_offers, filed_under
from tests.support.taxonomy import carry_out, tree, tree_file


@pytest.fixture(autouse=True)
def _signed_in(client, admin):
    client.force_login(admin)


def post(client, **fields):
    return client.post(reverse("taxonomy-change"), fields, follow=True)


def confirm(client, page):
    fields = {"seal": [page.context["preview"].seal]}
    for name, value in page.context["fields"]:
        fields.setdefault(name, []).append(value)
    return post(client, **fields)


def test_an_uploaded_tree_is_previewed_then_stored_and_can_be_downloaded(client):
    assert "No categories yet" in client.get(reverse("taxonomy")).text
    file = SimpleUploadedFile("tree.csv", b"id;name;parent_id\n1;<bHome;\n2;=Lamps;1\n")

    page = post(client, step="import", file=file)
    assert "&lt;bHome" in page.text
    assert not tree()
    confirm(client, page)

    assert tree() == {"<bHome": "1", "<bHome > =Lamps": "2"}
    assert b"2,<bHome > =Lamps,0" in client.get(reverse("taxonomy-export")).getvalue()


@pytest.mark.parametrize(
    ("fields", "ends_in"),
    [
        ({"step": "rename", "name": "Boilers"}, "Home > Boilers"),
        ({"step": "move", "parent": ""}, "Kettles"),
        ({"step": "merge", "into": LAMPS}, LAMPS),
        ({"step": "split", "part": ["Steel", ""], "words": ["steel", ""]}, "Steel"),
        ({"step": "retire"}, "Home"),
    ],
)
def test_a_change_happens_only_once_its_preview_is_confirmed(client, fields, ends_in):
    offers = file_offers(KETTLES, ["Steel kettle"])
    file_offers(LAMPS, ["Lamp"])

    page = post(client, key=offers[0].category_id, category=KETTLES, **fields)
    assert filed_under(offers) == [KETTLES]

    assert "The tree is changed" in confirm(client, page).text
    assert filed_under(offers) == [ends_in]


def test_a_refusal_names_the_cause_and_keeps_what_was_typed(client):
    [offer] = file_offers(KETTLES, ["Kettle"])

    page = post(client, step="merge", key=offer.category_id, category=KETTLES, into="Lmaps")

    assert page.status_code == 400
    assert "There is no category" in page.text
    assert 'value="Lmaps"' in page.text
    assert post(client, step="import", listed="forged").status_code == 400
    assert post(client, step="create", key="9" * 30, path="a\0").status_code == 400


def test_pages_take_few_queries_however_large_the_tree(client, django_assert_max_num_queries):
    carry_out(tree_file("id,path\n" + "".join(f"c{n},Home > Leaf {n}\n" for n in range(150))))
    home = reverse("taxonomy-category", args=[find_category("Home").pk])

    with django_assert_max_num_queries(25):
        assert len(client.get(home).context["page"]) == 100
    found = client.get(reverse("taxonomy"), {"q": "C149"}).context["page"]
    assert [each.category.name for each in found] == ["Leaf 149"]


def test_a_merge_is_reverted_from_the_list_of_removals(client):
    offers = file_offers(KETTLES, ["Steel kettle"]) + file_offers(LAMPS, ["Desk lamp"])
    confirm(client, post(client, step="merge", category=KETTLES, into=LAMPS))
    [removal] = client.get(reverse("taxonomy")).context["removals"]

    preview = post(client, step="revert", change=removal.pk)
    assert filed_under(offers) == [LAMPS, LAMPS]
    page = confirm(client, preview)

    assert filed_under(offers) == [KETTLES, LAMPS]
    assert "Merged and retired" not in page.text
    assert "reverted already" in confirm(client, preview).text
