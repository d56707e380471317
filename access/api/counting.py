"""Counters for rate limits: in Redis, where every web process shares them, or else in this one."""

import logging
import time
from functools import cache

from django.conf import settings
from django.core.cache import cache as own_counters

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.25
# After a failure, so that requests do not each wait for a Redis that is down.
REST_SECONDS = 10


def count(name: str, *, seconds: int) -> int:
    """Add one to a counter that lasts at least so long, and give its new value."""
    shared = _shared(settings.COUNTERS_URL).add(name, seconds) if settings.COUNTERS_URL else None
    return shared or _count_here(name, seconds)


def _count_here(name: str, seconds: int) -> int:
    try:
        return own_counters.incr(name)
    except ValueError:  # the first
        return 1 if own_counters.add(name, 1, seconds) else _count_here(name, seconds)


class _SharedCounters:
    def __init__(self, url: str) -> None:
        from redis import Redis

        self._redis = Redis.from_url(
            url, socket_timeout=PATIENCE_SECONDS, socket_connect_timeout=PATIENCE_SECONDS
        )
        self._resting_until = 0.0

    def add(self, name: str, seconds: int) -> int | None:
        from redis import RedisError

        if time.monotonic() < self._resting_until:
            return None
        key = f"sortiment:{name}"
        try:
            pipeline = self._redis.pipeline()
            pipeline.incr(key)
            pipeline.expire(key, seconds)
            value, _ = pipeline.execute()
        except RedisError as error:
            logger.warning("Each process counts requests by itself until Redis is back: %s", error)
            self._resting_until = time.monotonic() + REST_SECONDS
            return None
        return value


_shared = cache(_SharedCounters)
