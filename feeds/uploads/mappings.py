"""A seller's own headings, and how a kept file reads under them."""

from collections.abc import Mapping
from typing import BinaryIO, cast

from catalog.models import Seller
from common.errors import Refused
from common.messages import Message
from feeds.importing.requests import Mode
from feeds.models import ColumnMapping, Upload
from feeds.reading.mapping import check_mapping
from feeds.reading.reader import Preview, preview_feed


def load_mapping(seller_id: int | None) -> dict[str, str]:
    """The platform has none."""
    saved = seller_id and ColumnMapping.objects.filter(seller_id=seller_id).first()
    return saved.fields if saved else {}


def owner_of(upload: Upload) -> int | None:
    """The seller whose mapping an upload is read with: its own, or the one that an admin named."""
    named = Seller.objects.filter(name=upload.default_seller).values_list("pk", flat=True)
    return named.first() if upload.default_seller else upload.seller_id


def mapping_of(upload: Upload) -> dict[str, str]:
    """One that may yet be imported keeps the mapping that it was checked with."""
    if upload.mapping is None or (upload.status == Upload.Status.REFUSED and upload.seller_id):
        return load_mapping(owner_of(upload))
    return upload.mapping


def save_mapping(*, seller_id: int, mapping: Mapping[str, str]) -> dict[str, str]:
    """Put this mapping in the place of the seller's present one."""
    fields = check_mapping(mapping)
    ColumnMapping.objects.update_or_create(seller_id=seller_id, defaults={"fields": fields})
    return fields


def preview_upload(upload: Upload) -> Preview:
    gone = Refused(Message("The file is no longer kept. Send it again.", "file_gone"))
    if upload.kind == Upload.Kind.GROUPS:
        raise Refused(
            Message("Only a file of offers has a preview. Its report shows how it was read.")
        )
    if not upload.file.name:
        raise gone
    try:
        with upload.file.storage.open(upload.file.name, "rb") as file:
            return preview_feed(
                cast("BinaryIO", file),
                mapping=mapping_of(upload),
                header_row=upload.header_row,
                required=Mode(upload.mode).required,
            )
    except FileNotFoundError:
        raise gone from None
