"""What sellers send: files, which a worker imports in order, and requests that apply at once."""

from partners.topics import UPLOAD_FINISHED
from partners.uploads.direct import put_offers, withdraw_offers
from partners.uploads.mappings import load_mapping, preview_upload, save_mapping
from partners.uploads.progress import upload_progress
from partners.uploads.reports import report_file
from partners.uploads.selectors import uploads_of
from partners.uploads.services import (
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
