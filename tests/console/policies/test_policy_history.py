import getpass

from catalog.categories.paths import find_category
from catalog.models import Policy, PolicyChange
from catalog.policies.services import clear_policies, load_policies, set_policies


def recorded():
    changes = PolicyChange.objects.order_by("pk")
    return list(changes.values_list("author", "origin", "category__path", "before", "after"))


def revert(client, change, **fields):
    return client.post("/policies/revert", {"change": change.pk, **fields}, follow=True)


def change_to(value):
    set_policies(values={"merge_at": value})
    return PolicyChange.objects.latest("pk")


def test_a_change_is_recorded_wherever_it_is_made(as_admin, stock):
    stock({"title": "Emma", "product_type": "Books"})

    as_admin.post(f"/thresholds?category={find_category('Books').pk}", {"merge_at": "90%"})
    as_admin.post("/policies", {"merge_at": "0.8"})
    set_policies(values={"merge_at": "0.8"})
    clear_policies(names=["merge_at"], category="Books")

    assert recorded() == [
        ("admin", "thresholds", "Books", "", "0.9"),
        ("admin", "policies", None, "", "0.8"),
        (getpass.getuser(), "command", "Books", "0.9", ""),
    ]


def test_a_revert_is_a_change_and_counts_once(as_admin):
    change = change_to("0.9")

    assert "Reverted “Merge without review from”" in revert(as_admin, change).text
    assert "already as it was" in revert(as_admin, change).text

    assert not Policy.objects.exists()
    assert recorded()[1:] == [("admin", "revert", None, "0.9", "")]


def test_reverting_what_was_changed_since_asks_first(as_admin):
    _, change, later = map(change_to, ("0.9", "0.8", "0.7"))

    assert "has been changed since" in revert(as_admin, change).text
    latest = change_to("0.6")
    assert revert(as_admin, change, despite=later.pk).status_code == 409
    assert load_policies().value("merge_at") == 0.6

    revert(as_admin, change, despite=latest.pk)
    assert load_policies().value("merge_at") == 0.9


def test_the_history_is_listed_in_few_queries(as_admin, stock, django_assert_max_num_queries):
    assert "No policy has been changed yet" in as_admin.get("/policies/history").text
    stock({"title": "Emma", "product_type": "Books"})
    for number in range(1, 10):
        set_policies(values={"flag_at": f"0.{number}"}, category="Books")

    with django_assert_max_num_queries(7):
        text = as_admin.get("/policies/history").text

    assert text.index("<strong>90%<") < text.index("<strong>10%<")


def test_the_policies_page_links_to_the_preview(as_admin):
    assert 'href="/thresholds?tab=anomalies"' in as_admin.get("/policies").text
