"""What sellers send: files, which a worker imports in order, and requests that apply at once."""

from feeds.uploads.direct import put_offers, withdraw_offers
from feeds.uploads.mappings import load_mapping, preview_upload, save_mapping
from feeds.uploads.progress import upload_progress
from feeds.uploads.reports import report_file
from feeds.uploads.selectors import uploads_of
from feeds.uploads.services import (
    UPLOAD_FINISHED,
    TooManyUploads,
    cancel_upload,
    confirm_upload,
    receive_upload,
    recheck_upload,
)

__all__ = [
    "UPLOAD_FINISHED",
    "TooManyUploads",
    "cancel_upload",
    "confirm_upload",
    "load_mapping",
    "preview_upload",
    "put_offers",
    "receive_upload",
    "recheck_upload",
    "report_file",
    "save_mapping",
    "upload_progress",
    "uploads_of",
    "withdraw_offers",
]
