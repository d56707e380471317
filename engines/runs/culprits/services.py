from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import Offer
from common.errors import Refused
from engines.encoders.covers import have_reread
from engines.encoders.models import PhotoPrint
from engines.runs.models import SetAside
from engines.runs.selectors import in_force
from jobs.services import request_job

LONGEST_ERROR = 2000


@transaction.atomic
def set_aside(
    *, engine: str, offer_id: int, revision: int, error: str, photo_id: int | None = None
) -> None:
    if photo_id:
        # No engine reads a placeholder.
        blank = {"look": "", "keypoints": b"", "placeholder": True}
        have_reread(Offer.objects.filter(photo=photo_id))
        PhotoPrint.objects.update_or_create(photo_id=photo_id, defaults=blank)
    told = error.replace("\0", "")[:LONGEST_ERROR]
    facts = {
        "revision": revision,
        "photo_id": photo_id,
        "error": told,
        "created_at": timezone.now(),
    }
    SetAside.objects.update_or_create(engine=engine, offer_id=offer_id, defaults=facts)
    request_job(kind=engine)


@transaction.atomic
def try_again(*, set_aside_id: int) -> SetAside:
    row = in_force().select_related("offer").filter(pk=set_aside_id).first()
    if row is None:
        raise Refused(_("That offer is no longer set aside."))
    if row.photo_id:
        have_reread(Offer.objects.filter(photo=row.photo_id))
        PhotoPrint.objects.filter(photo=row.photo_id).delete()
        SetAside.objects.filter(photo=row.photo_id).delete()
    SetAside.objects.filter(pk=row.pk).delete()
    request_job(kind=row.engine)
    return row
