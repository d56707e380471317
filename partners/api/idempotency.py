"""`Idempotency-Key`: a repeated request gets the first answer, and has no second effect.

The effect and the record of its answer commit together. A crash therefore leaves neither, and a
repeat that comes meanwhile waits at the lock.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone
from rest_framework import status
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.base import PROBLEM_JSON
from common.errors import Refused
from jobs.locks import lock
from partners.api import limits
from partners.models import IdempotencyRecord

LIFETIME = timedelta(hours=24)


def key_of(request: Request) -> str:
    key, most = request.headers.get("Idempotency-Key", "").strip(" "), limits.IDEMPOTENCY_KEY_LENGTH
    if len(key) > most or not (key.isascii() and key.isprintable()):
        raise ParseError(f"An Idempotency-Key is at most {most} printable ASCII characters.")
    return key


def fingerprint(request: Request, *, with_body: bool) -> str:
    """Of what is asked, not of its spelling: spaces in JSON and multipart boundaries vary."""
    body = request.data if with_body else None
    fields = dict(body.lists()) if isinstance(body, QueryDict) else body
    asked = [request.method, request.path, dict(request.query_params.lists()), fields]
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=_content).encode()).hexdigest()


def _content(value: object) -> list[str]:
    if not isinstance(value, UploadedFile):
        return [type(value).__name__, str(value)]
    digest = hashlib.sha256()
    for chunk in value.chunks():
        digest.update(chunk)
    value.seek(0)
    return ["file", digest.hexdigest()]


@contextmanager
def record_of(*, seller_id: int | None, key: str, fingerprint: str) -> Iterator[IdempotencyRecord]:
    """The key's record, unsaved if the key is new, in a transaction that holds the key."""
    IdempotencyRecord.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()
    with transaction.atomic():
        lock(f"partners.idempotency.{seller_id}.{key}")
        record = IdempotencyRecord.objects.filter(Q(seller=seller_id), key=key).first()
        if record and record.fingerprint != fingerprint:
            raise Refused("This Idempotency-Key was used for another request. Choose a new one.")
        yield record or IdempotencyRecord(seller_id=seller_id, key=key, fingerprint=fingerprint)


def keep(record: IdempotencyRecord, response: Response, shorten: Callable[[Any], Any]) -> None:
    if response.status_code >= 500 or response.has_header("Retry-After"):
        return  # the caller is meant to try again
    record.status, record.location = response.status_code, response.get("Location", "")
    answer = shorten(response.data) if status.is_success(record.status) else response.data
    record.answer = json.dumps(answer)
    record.save()


def replay(record: IdempotencyRecord, complete: Callable[[Any], Any]) -> Response:
    headers, answer = {"Idempotent-Replayed": "true"}, json.loads(record.answer)
    if not status.is_success(record.status):
        return Response(answer, record.status, headers=headers, content_type=PROBLEM_JSON)
    if record.location:
        headers["Location"] = record.location
    return Response(complete(answer), record.status, headers=headers)
