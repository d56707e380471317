"""Files that sellers, the platform and admins send, which a worker imports in order."""

from feeds.uploads.mappings import load_mapping, preview_upload, save_mapping
from feeds.uploads.progress import upload_progress
from feeds.uploads.reports import report_file
from feeds.uploads.selectors import console_uploads, uploads_of
from feeds.uploads.services import (
    UPLOAD_FINISHED,
    TooManyUploads,
    cancel_upload,
    confirm_upload,
    receive_console_upload,
    receive_upload,
    recheck_upload,
)

__all__ = [
    "UPLOAD_FINISHED",
    "TooManyUploads",
    "cancel_upload",
    "confirm_upload",
    "console_uploads",
    "load_mapping",
    "preview_upload",
    "receive_console_upload",
    "receive_upload",
    "recheck_upload",
    "report_file",
    "save_mapping",
    "upload_progress",
    "uploads_of",
]
