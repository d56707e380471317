"""Tells a server's trouble from a job's own fault. An outage costs the work no attempt."""

import errno
import time
from collections import deque
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection

POLL_SECONDS = 1

_STORAGE_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.ESTALE, errno.ENOTCONN}
# PostgreSQL's classes: connection, deadlock, resources, shutdown, system error.
_PASSING_CLASSES = ("08", "40", "53", "57P", "58")
_PASSING_ON_SQLITE = ("is locked", "disk is full", "disk I/O error")

_refunds: deque[Callable[[], object]] = deque()


class Outage(OperationalError):
    """A server failed the work, which is as sound as it was."""


def is_outage(error: BaseException | None) -> bool:
    """Whether the database or the file storage is down, busy or full."""
    if error is None:
        return False
    if isinstance(error, Outage | InterfaceError):
        return True
    if isinstance(error, OperationalError):
        if connection.vendor == "sqlite":
            return any(words in str(error) for words in _PASSING_ON_SQLITE)
        # Without a code, the server never answered.
        return (getattr(error.__cause__, "pgcode", None) or "08").startswith(_PASSING_CLASSES)
    if isinstance(error, OSError) and error.errno in _STORAGE_ERRNOS:
        return True
    from_s3 = type(error).__module__.startswith(("boto3", "botocore", "s3transfer"))
    return from_s3 or is_outage(error.__cause__)


def refund_later(refund: Callable[[], object]) -> None:
    """Give back an attempt that was counted beforehand, as soon as the database allows."""
    _refunds.append(refund)


def settle_refunds(*, wait: bool) -> None:
    while _refunds:
        try:
            _refunds[0]()
            _refunds.popleft()
        except (OperationalError, InterfaceError) as error:
            if not (wait and is_outage(error)):
                _refunds.clear()
                return
            connection.close()
            time.sleep(POLL_SECONDS)
