import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.client import HTTPException
from urllib.parse import urljoin

from django.conf import settings
from urllib3 import BaseHTTPResponse, Retry, make_headers
from urllib3.exceptions import HTTPError
from urllib3.util import parse_url

from access.outbound.connections import connect, destination
from access.outbound.errors import RequestFailed
from access.outbound.guard import permitted_addresses

MOST_REDIRECTS = 5
_CHUNK_BYTES = 64 * 1024
_PASSING_STATUSES = {408, 425, 429}


def download(address: str, *, accept: str, most_bytes: int, seconds: float) -> bytes:
    """The body at an address, or RequestFailed. The limits cover all redirects together."""
    deadline = time.monotonic() + seconds
    for hop in range(MOST_REDIRECTS + 1):
        try:
            answer = _get(address, accept, most_bytes, deadline)
        except RequestFailed as failure:
            # A server that redirects is itself in order.
            failure.host_wide &= hop == 0
            raise
        if isinstance(answer, bytes):
            return answer
        address = answer
    raise RequestFailed(f"The address redirects more than {MOST_REDIRECTS} times.")


def _get(address: str, accept: str, most_bytes: int, deadline: float) -> bytes | str:
    """The body, or the address that the server redirects to."""
    with _explained_failures():
        url = parse_url(address)
        headers = make_headers(user_agent="Sortiment", basic_auth=url.auth)
        headers |= {"Accept": accept, "Connection": "close"}
        with connect(url, deadline=deadline, private_hosts=settings.PRIVATE_HOSTS) as connection:
            connection.request("GET", url.request_uri, headers=headers, preload_content=False)
            with connection.getresponse() as response:
                if location := response.get_redirect_location():
                    # Headers are read as Latin-1, but servers write addresses in UTF-8.
                    return urljoin(address, location.encode("latin-1").decode(errors="replace"))
                _require_success(response)
                return _body(response, most_bytes)


def check_address(address: str, *, private_hosts: Sequence[str]) -> None:
    """RequestFailed unless `post` would try the address now. Connects to nothing."""
    with _explained_failures():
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
    """The answer's status and its Retry-After in seconds; RequestFailed if there is no answer.

    Redirects are not followed, and the answer's body is not read.
    """
    sent = {**headers, "User-Agent": "Sortiment", "Connection": "close"}
    with _explained_failures():
        url = parse_url(address)
        deadline = time.monotonic() + seconds
        with connect(url, deadline=deadline, private_hosts=private_hosts) as connection:
            connection.request("POST", url.request_uri, body, sent, preload_content=False)
            with connection.getresponse() as response:
                return response.status, _seconds_to_wait(response)


@contextmanager
def _explained_failures() -> Iterator[None]:
    try:
        yield
    except ValueError:
        raise RequestFailed("The address is malformed.") from None
    except TimeoutError:
        raise RequestFailed("The server took too long.", passing=True) from None
    except (OSError, HTTPError, HTTPException):
        raise RequestFailed("The server's answer broke off.", passing=True) from None


def _seconds_to_wait(response: BaseHTTPResponse) -> float | None:
    try:
        return Retry().get_retry_after(response)
    except (HTTPError, OverflowError, ValueError):
        return None


def _require_success(response: BaseHTTPResponse) -> None:
    if response.status in (200, 203):
        return
    passing = response.status in _PASSING_STATUSES or response.status >= 500
    retry_after = _seconds_to_wait(response) if passing else None
    raise RequestFailed(
        f"The server answered {response.status}.", passing=passing, retry_after=retry_after
    )


def _body(response: BaseHTTPResponse, most_bytes: int) -> bytes:
    too_large = RequestFailed(f"The file is larger than {most_bytes / 2**20:g} MB.")
    if (response.length_remaining or 0) > most_bytes:
        raise too_large
    body = bytearray()
    # Counted after unpacking, which urllib3 does no further than it is asked to read.
    while chunk := response.read(_CHUNK_BYTES, decode_content=True):
        body += chunk
        if len(body) > most_bytes:
            raise too_large
    return bytes(body)
