"""What the file storage holds, and what the database says that it should."""

from collections.abc import Iterator

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import FileField

from catalog.models import Photo
from catalog.photos.files import SIZES, file_name

# Each folder of photos holds the hashes that begin with its name.
PHOTO_PREFIXES = tuple(f"{number:02x}" for number in range(256))


def files_under(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from files_under(f"{folder}/{name}")


def photo_files(prefix: str) -> set[str]:
    """The files of the photos in one folder. A range, unlike a prefix, always uses the index."""
    photos = Photo.objects.filter(sha256__range=(prefix.ljust(64, "0"), prefix.ljust(64, "f")))
    hashes = photos.values_list("sha256", flat=True)
    return {file_name(sha256, size) for sha256 in hashes for size in SIZES}


def attached_files() -> set[str]:
    """Uploads, reports and whatever else a file field names."""
    return {
        name
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, FileField)
        for name in model._base_manager.exclude(**{field.name: ""}).values_list(
            field.name, flat=True
        )
        if name
    }
