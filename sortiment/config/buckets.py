"""An S3 bucket that behaves as a folder does: whatever goes wrong with it is an OSError."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

IN_MEMORY_BYTES = 4 * 2**20
_ERROR_NUMBERS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 507: errno.ENOSPC}


class BucketStorage(S3Storage):
    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            # With a type guessed from ".gz", some servers would unpack the file when it is read.
            "object_parameters": {"ContentType": "application/octet-stream"},
            "transfer_config": TransferConfig(use_threads=False),
            "client_config": Config(
                connect_timeout=5,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": 3},
                max_pool_connections=32,
                # Not every S3 server knows the checksums that boto3 would add.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        }

    def download(self, name: str) -> IO[bytes]:
        """In one request, and at once: a file that has been opened can no longer vanish."""
        with self._as_os_errors(name), ExitStack() as on_failure:
            copy = on_failure.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
            found = self.bucket.meta.client.get_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name)
            )
            shutil.copyfileobj(found["Body"], copy)
            on_failure.pop_all()
        copy.seek(0)
        return copy

    def _open(self, name: str, mode: str = "rb") -> File:
        if mode != "rb":
            raise ValueError("A stored file can only be read, as bytes.")
        if not name:
            raise FileNotFoundError(errno.ENOENT, "No such file", name)
        return _Download(self, name)

    def _save(self, name: str, content: File) -> str:
        with self._as_os_errors(name):
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with self._as_os_errors(name):
            super().delete(name)

    def exists(self, name: str) -> bool:
        with self._as_os_errors(name):
            return super().exists(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._as_os_errors(name):
            return super().listdir(name)

    def size(self, name: str) -> int:
        with self._as_os_errors(name):
            return super().size(name)

    def get_modified_time(self, name: str) -> datetime:
        with self._as_os_errors(name):
            return super().get_modified_time(name)

    @contextmanager
    def _as_os_errors(self, name: str) -> Iterator[None]:
        address = "s3://" + "/".join(filter(None, [self.bucket_name, self.location, name]))
        try:
            yield
        except ClientError as error:
            cause = error.response.get("Error", {})
            status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
            number = _ERROR_NUMBERS.get(status, errno.EIO)
            if cause.get("Code") == "NoSuchBucket":
                number = errno.EIO  # which must not be taken for one lost file
            message = str(cause.get("Message") or cause.get("Code")).rstrip(".")
            raise OSError(number, message, address) from error
        except BotoCoreError as error:
            raise OSError(errno.EIO, str(error), address) from error


class _Download(File):
    name: str

    def __init__(self, storage: BucketStorage, name: str) -> None:
        super().__init__(storage.download(name), name)
        self._storage = storage
        self.size = self.seek(0, 2)
        self.seek(0)

    def open(self, *args: Any, **kwargs: Any) -> Self:
        if self.closed:
            self.file = self._storage.download(self.name)
        self.seek(0)
        return self
