"""A sign in Redis that the scheduler's sweeps arrive. No work depends on it."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import connection
from redis import Redis, RedisError

LASTS = timedelta(minutes=2)


def note_sweep() -> None:
    if settings.COUNTERS_URL:
        with suppress(RedisError), _redis() as redis:
            redis.set(_key(), 1, ex=LASTS)


def have_sweeps_stopped() -> bool:
    """Without Redis it cannot be told."""
    if not settings.COUNTERS_URL:
        return False
    with _redis() as redis:
        return not redis.exists(_key())


def _redis() -> Redis:
    return Redis.from_url(settings.COUNTERS_URL, socket_connect_timeout=2, socket_timeout=2)


def _key() -> str:
    return f"sortiment:{connection.settings_dict['NAME']}:swept"
