"""The database and the queue: servers where a URL names them, else files in the home."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import environ
from django.core.exceptions import ImproperlyConfigured

from sortiment.config.home import private_file


def database_settings(url: str, *, home: Path) -> dict[str, Any]:
    database = _postgresql(url) if url else _sqlite(home / "sortiment.sqlite3")
    return {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True, **database}


def broker_url(url: str, *, home: Path) -> str:
    if not url:
        return "sqlite:///" + quote(str(private_file(home / "queue.sqlite3")))
    if not url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://HOST:6379/0.")
    return url


def _postgresql(url: str) -> dict[str, Any]:
    # The URL holds a password, so no message repeats it.
    advice = "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME."
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(advice)
    try:
        database: dict[str, Any] = environ.Env.db_url_config(url)
    except ValueError:
        raise ImproperlyConfigured(advice) from None
    if not database.get("NAME"):
        raise ImproperlyConfigured(advice)
    database["OPTIONS"] = {"connect_timeout": 10, **database.get("OPTIONS", {})}
    return database


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(private_file(path)),
        "OPTIONS": {
            # A transaction that starts as a reader fails, rather than waits, when it has to write.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # What is acknowledged outlasts a power cut. Only macOS needs `fullfsync` for that.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
            # All connections then share the system's cache, in place of 2 MB each.
            "PRAGMA mmap_size=1000000000",
        },
    }
