from access.api.base import HasPlatformKey, PlatformRateThrottle
from partners.api.base import SellerView


class PlatformView(SellerView):
    """A seller's conventions, under the platform's key. Put it first among a view's bases."""

    topic = "Platform"
    permission_classes = (HasPlatformKey,)
    throttle_classes = (PlatformRateThrottle,)

    @property
    def sender_id(self) -> None:
        return None
