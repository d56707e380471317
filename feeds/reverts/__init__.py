"""Reverting all that one import did, but for what has been changed or decided since."""

from feeds.reverts.preview import preview_revert
from feeds.reverts.services import allow_again, order_revert, revert_import

__all__ = ["allow_again", "order_revert", "preview_revert", "revert_import"]
