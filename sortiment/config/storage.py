"""Where the files are kept: in the home, in a folder that machines share, or in an S3 bucket."""

import os
import re
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from sortiment.config import options
from sortiment.config.home import kept_secret

_BUCKET = re.compile(r"s3://(?P<bucket>[\w.-]{3,})(?P<prefix>(/[\w-][\w.-]*)*)/?", re.IGNORECASE)


def files_folder(*, home: Path) -> Path:
    place = options.STORAGE.read()
    if not place or _BUCKET.fullmatch(place):
        return home / "files"
    folder = Path(place).expanduser()
    if not folder.is_absolute():
        # What was typed may hold a key, so no message repeats it.
        raise ImproperlyConfigured(
            "SORTIMENT_STORAGE must look like s3://BUCKET/PREFIX or /mnt/sortiment."
        )
    if not folder.is_dir():
        # Making it would hide a share that is not mounted, and the other machines would miss files.
        raise ImproperlyConfigured(f"SORTIMENT_STORAGE names {folder}, which is not a folder.")
    return folder


def storage_settings() -> dict[str, Any]:
    bucket = _BUCKET.fullmatch(options.STORAGE.read())
    if not bucket:
        return {"BACKEND": "sortiment.config.folders.FolderStorage"}
    return {
        "BACKEND": "sortiment.config.buckets.BucketStorage",
        "OPTIONS": {
            "bucket_name": bucket["bucket"],
            "location": bucket["prefix"].strip("/"),
            "endpoint_url": options.S3_ENDPOINT.read() or None,
            "region_name": options.S3_REGION.read() or None,
        },
    }


def secret_key(*, home: Path) -> str:
    if given := os.environ.get(options.SECRET_KEY.name):
        return given
    if options.STORAGE.read():
        # Each machine would make its own, and sign out those who had signed in at another.
        raise ImproperlyConfigured(
            "With SORTIMENT_STORAGE, set SORTIMENT_SECRET_KEY too, the same on every machine. "
            "To make one: openssl rand -base64 48"
        )
    return kept_secret(secret_key_file(home))


def secret_key_file(home: Path) -> Path:
    return home / "secret-key"
