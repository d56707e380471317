"""Sending to an address. Redirects are not followed, and the answer's body is not read."""

import time
from collections.abc import Mapping, Sequence

from urllib3.util import parse_url

from access.outbound.connections import connect, destination
from access.outbound.downloads import explained_failures, seconds_to_wait
from access.outbound.errors import RequestFailed
from access.outbound.guard import permitted_addresses


def check_address(address: str, *, private_hosts: Sequence[str]) -> None:
    """RequestFailed unless `post` would try the address now. Connects to nothing."""
    with explained_failures():
        url = parse_url(address)
        if url.auth:
            raise RequestFailed("The address must not hold a name or password.")
        permitted_addresses(*destination(url), private_hosts)


def post(
    address: str,
    body: bytes,
    *,
    headers: Mapping[str, str],
    seconds: float,
    private_hosts: Sequence[str],
) -> tuple[int, float | None]:
    """The answer's status and its Retry-After in seconds; RequestFailed if there is no answer."""
    sent = {**headers, "User-Agent": "Sortiment", "Connection": "close"}
    with explained_failures():
        url = parse_url(address)
        deadline = time.monotonic() + seconds
        with connect(url, deadline=deadline, private_hosts=private_hosts) as connection:
            connection.request("POST", url.request_uri, body, sent, preload_content=False)
            with connection.getresponse() as response:
                return response.status, seconds_to_wait(response)
