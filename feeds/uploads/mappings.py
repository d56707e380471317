"""A seller's own headings, and how a kept file reads under them."""

from collections.abc import Mapping
from typing import BinaryIO, cast

from common.errors import Refused
from feeds.importing.requests import Mode
from feeds.models import ColumnMapping, Upload
from feeds.reading.mapping import check_mapping
from feeds.reading.reader import Preview, preview_feed


def load_mapping(seller_id: int | None) -> dict[str, str]:
    """The platform has none."""
    saved = seller_id and ColumnMapping.objects.filter(seller_id=seller_id).first()
    return saved.fields if saved else {}


def save_mapping(*, seller_id: int, mapping: Mapping[str, str]) -> dict[str, str]:
    """Put this mapping in the place of the seller's present one."""
    fields = check_mapping(mapping)
    ColumnMapping.objects.update_or_create(seller_id=seller_id, defaults={"fields": fields})
    return fields


def preview_upload(upload: Upload) -> Preview:
    gone = Refused("The file is no longer kept. Send it again.")
    if upload.kind == Upload.Kind.GROUPS:
        raise Refused("Only a file of offers has a preview. Its report shows how it was read.")
    if not upload.file.name:
        raise gone
    try:
        with upload.file.storage.open(upload.file.name, "rb") as file:
            return preview_feed(
                cast("BinaryIO", file),
                mapping=load_mapping(upload.seller_id),
                required=Mode(upload.mode).required,
            )
    except FileNotFoundError:
        raise gone from None
