import pytest
from django.db import transaction

from common.errors import Refused
from partners.keys import MOST_KEYS, create_key, keys_of, revoke_key
from tests.support.threads import PATIENCE, in_thread


def status_with(client, key):
    return client.get("/api/v1/offers", headers={"Authorization": f"Bearer {key}"}).status_code


def test_one_key_is_revoked_and_the_others_go_on(partner, client):
    key, text = create_key(seller_id=partner.seller_id, name=" Warehouse ")
    assert (key.name, key.hint, key.last_used_at) == ("Warehouse", text[-4:], None)
    assert status_with(client, text) == 200
    assert keys_of(partner.seller_id)[0].last_used_at

    revoke_key(key)

    assert [status_with(client, each) for each in (text, partner.key)] == [401, 200]
    assert key not in keys_of(partner.seller_id)


def test_seller_has_only_so_many_keys_in_force(partner):
    for number in range(MOST_KEYS - 1):
        key, _ = create_key(seller_id=partner.seller_id, name=f"Key {number}")

    with pytest.raises(Refused, match="Revoke one"):
        create_key(seller_id=partner.seller_id, name="More")
    revoke_key(key)
    assert create_key(seller_id=partner.seller_id, name="More")[0].name == "More"


@pytest.mark.parametrize("name", [" ", "a\0", "x" * 101])
def test_unusable_name_is_refused(partner, name):
    with pytest.raises(Refused, match="name"):
        create_key(seller_id=partner.seller_id, name=name)


@pytest.mark.concurrency
def test_reading_does_not_wait_for_an_import_to_note_the_keys_use(transactional_db, partner):
    with transaction.atomic():
        assert in_thread(lambda: partner.read("uploads")).result(PATIENCE / 2)["results"] == []
