"""Log lines, as text or JSON, with the ids of the request and the job and without secrets."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from jobs.tracing import current_ids

HIDDEN = "[hidden]"
_SECRET_VARIABLE = re.compile(r"(SORTIMENT|AWS|PG|HF)\w*(SECRET|TOKEN|PASSWORD|KEY)\w*")
# A shorter value, such as the password "postgres", would be hidden in every word that has it.
_SHORTEST_SECRET = 10
_PASSWORD_IN_URL = re.compile(r"://[^:/@\s]*:(\S+)@")
_SHAPES = (
    re.compile(r"(://)[^/\s]+(?=@)"),
    # Sellers sign the addresses of their photos and webhooks. This also finds a bare /path?query.
    re.compile(r"(\?)[\w.%-]+=[^\s'\"]*"),
    re.compile(r"(\bBearer )\S+"),
    re.compile(r"(\b(?:srt|srf|srp|whsec)_)[\w+/=-]{16,}"),
    re.compile(r"(\bpassword=)\S+", re.IGNORECASE),
)


def without_secrets(text: str) -> str:
    for secret in _configured_secrets():
        text = text.replace(secret, HIDDEN)
    for shape in _SHAPES:
        text = shape.sub(rf"\1{HIDDEN}", text)
    return text


def _configured_secrets() -> list[str]:
    from django.conf import settings

    secrets = [value for name, value in os.environ.items() if _SECRET_VARIABLE.fullmatch(name)]
    for name in ("DATABASE_URL", "REDIS_URL"):
        secrets += map(unquote, _PASSWORD_IN_URL.findall(os.environ.get(name, "")))
    if settings.configured:
        secrets.append(settings.SECRET_KEY)
    return [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    """The ids in force, and what the caller gave as `extra={"facts": ...}`."""
    # Django logs an error's status after the last middleware has returned.
    request_id = getattr(getattr(record, "request", None), "id", None)
    late = {"request_id": request_id} if request_id else {}
    return {**late, **current_ids(), **getattr(record, "facts", {})}


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        facts = "".join(f" {name}={value}" for name, value in _facts(record).items())
        # A line break in a file's name must not pass for a new entry.
        message = " ".join(record.message.splitlines())
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {message}{facts}"

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": without_secrets(record.getMessage()),
            "process": record.process,
            **_facts(record),
        }
        if record.exc_info:
            line["exception"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)
