from catalog.models import Import, Offer
from feeds.reverts.services import revert_import
from jobs import outbox

FILE = "id,title\nA,Bell\n"


def test_seller_sees_the_revert_and_no_retry_redoes_the_upload(partner, import_waiting, admin):
    first = partner.upload(FILE, headers={"Idempotency-Key": "k"}).json()["id"]
    import_waiting()
    revert_import(import_id=Import.objects.get(reference=first).pk, admin=admin)
    outbox.drain()

    replayed = partner.upload(FILE, headers={"Idempotency-Key": "k"}).json()["id"]
    retried = partner.upload(FILE, name="again.csv").json()["id"]
    import_waiting()

    assert partner.read(f"uploads/{replayed}")["status"] == "reverted"
    refusal = partner.read(f"uploads/{retried}")
    assert refusal["status"] == "refused"
    assert "was reverted" in refusal["error"]
    assert Offer.objects.get().withdrawn_at
