"""Which uploads may be imported in the middle of a large one that came before them."""

from feeds.models import Upload
from feeds.uploads.selectors import unfinished_uploads

# docs/files.md states this.
TIMES_SMALLER = 4


def overtakers(running: Upload) -> list[Upload]:
    """In the order of arrival. Ask `may_overtake` about each when its turn has come."""
    # One that has broken an attempt could break the large one's too.
    fresh = unfinished_uploads().filter(status=Upload.Status.WAITING, attempts=0)
    return list(fresh.filter(size__lt=running.size // TIMES_SMALLER))


def may_overtake(upload: Upload) -> bool:
    """Whether its sellers' offers end as they would if it waited for every earlier upload."""
    earlier = unfinished_uploads().filter(arrived_at__lte=upload.arrived_at, dry_run=False)
    earlier = earlier.exclude(pk=upload.pk)
    if upload.seller_id:
        # A file of the platform's or an admin's may hold any seller's offers.
        earlier = earlier.filter(seller=upload.seller_id) | earlier.filter(seller=None)
    # Whole offers stand against an earlier file. Other uploads need the offers that it creates.
    if upload.kind == Upload.Kind.OFFERS and upload.mode == Upload.Mode.MERGE:
        earlier = earlier.filter(size__lte=upload.size * TIMES_SMALLER)
    return not earlier.exists()
