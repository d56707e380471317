import pytest
from click.testing import CliRunner
from django.urls import reverse

from catalog.models import Import, Offer
from feeds.importing.records import REVERT_JOB
from jobs.runner import run_next
from sortiment.cli.group import sortiment
from tests.support.matching import Market


@pytest.fixture
def bad(db):
    Market().add("abcdefgh", price="10")
    Market().add("abcdefghij", price="1000")
    return Import.objects.latest("pk")


def test_admin_previews_reverts_and_allows_again(client, admin, bad, django_assert_max_num_queries):
    client.force_login(admin)
    address = reverse("import", args=[bad.pk])
    with django_assert_max_num_queries(15):
        assert address in client.get(reverse("imports")).text
    with django_assert_max_num_queries(90):
        assert '<ins dir="auto">10</ins>' in client.get(address).text

    assert "Being reverted" in client.post(address, {"action": "revert"}, follow=True).text
    assert "reverted already" in client.post(address, {"action": "revert"}, follow=True).text
    run_next(kind=REVERT_JOB)

    assert "Reverted by admin" in client.get(address).text
    assert Offer.objects.filter(withdrawn_at=None, price=10).count() == 8
    assert "can be sent again" in client.post(address, {"action": "allow"}, follow=True).text


def test_list_says_what_to_do_when_it_is_empty(client, admin):
    client.force_login(admin)
    assert "Send a file of offers" in client.get(reverse("imports")).text
    assert "Show all imports" in client.get(reverse("imports"), {"q": "x\0"}).text


def test_commands_preview_revert_and_list(bad):
    def say(*words):
        return CliRunner().invoke(sortiment, ["imports", *map(str, words)], catch_exceptions=False)

    assert "price '1000' to '10'" in say("revert", bad.pk, "--dry-run").output
    assert not Offer.objects.filter(price=10).exists()
    assert "8 back to their earlier values" in say("revert", bad.pk).output
    assert say("list").output.splitlines()[1].endswith("reverted")
