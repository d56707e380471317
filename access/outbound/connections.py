"""Connections that go only where the guard permits, and end at a deadline.

They are made directly, so proxies and credentials in the environment play no part.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache

import certifi
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util import Url

from access.outbound.errors import RequestFailed
from access.outbound.guard import permitted_addresses
from common.messages import Message

CONNECT_SECONDS = 4
SILENCE_SECONDS = 10
_KINDS: dict[str, type[HTTPConnection]] = {"http": HTTPConnection, "https": HTTPSConnection}


def destination(url: Url) -> tuple[str, int]:
    host = (url.host or "").strip("[]")
    if url.scheme not in _KINDS or not host:
        raise RequestFailed(
            Message("The address is not an http or https address.", "address_not_http")
        )
    return host, url.port or _KINDS[url.scheme].default_port


@contextmanager
def connect(url: Url, *, deadline: float, private_hosts: Sequence[str]) -> Iterator[HTTPConnection]:
    """`deadline` is a reading of time.monotonic(). Raises TimeoutError once it has passed."""
    host, port = destination(url)
    kind = _KINDS[str(url.scheme)]
    with (
        _open_socket(permitted_addresses(host, port, private_hosts), port, deadline) as plain,
        _cut_at(deadline, plain),
        closing(kind(host, port, timeout=SILENCE_SECONDS)) as connection,
    ):
        plain.settimeout(SILENCE_SECONDS)
        connection.auto_open = 0  # it must never look the name up by itself
        connection.sock = _secured(plain, host) if url.scheme == "https" else plain
        yield connection


def _open_socket(permitted: list[str], port: int, deadline: float) -> socket.socket:
    # IPv4 first: many machines have an IPv6 address that leads nowhere.
    addresses = sorted(permitted, key=lambda address: ":" in address)
    for address in dict.fromkeys([addresses[0], addresses[-1]]):
        if (left := deadline - time.monotonic()) > 0:
            with suppress(OSError):
                return socket.create_connection((address, port), min(CONNECT_SECONDS, left))
    raise RequestFailed(
        Message("The server cannot be reached.", "server_unreachable"), passing=True, host_wide=True
    )


@contextmanager
def _cut_at(deadline: float, plain: socket.socket) -> Iterator[None]:
    """A socket's timeout starts anew with every byte, so a slow drip would never meet it."""
    was_cut = threading.Event()
    # TLS takes the original's descriptor away.
    with plain.dup() as twin:

        def cut() -> None:
            was_cut.set()
            with suppress(OSError):
                twin.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(deadline - time.monotonic(), cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            if was_cut.is_set():
                raise TimeoutError


def _secured(plain: socket.socket, host: str) -> ssl.SSLSocket:
    try:
        return tls_context().wrap_socket(plain, server_hostname=host.removesuffix("."))
    except ssl.SSLCertVerificationError:
        raise RequestFailed(
            Message("The server's certificate is not valid.", "certificate_invalid"),
            passing=True,
            host_wide=True,
        ) from None


@cache
def tls_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Some builds of Python come without the system's authorities.
    context.load_verify_locations(certifi.where())
    return context
