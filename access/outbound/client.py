import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException
from io import BytesIO
from typing import IO, NamedTuple
from urllib.parse import unquote, urljoin

from django.conf import settings
from urllib3 import BaseHTTPResponse, Retry, make_headers
from urllib3.exceptions import HTTPError
from urllib3.util import parse_url

from access.outbound.connections import connect, destination
from access.outbound.errors import RequestFailed
from access.outbound.guard import permitted_addresses
from common.messages import Message

MOST_REDIRECTS = 5
ADDRESS_LENGTH = 2_000
_CHUNK_BYTES = 64 * 1024
_PASSING_STATUSES = {408, 425, 429}
_CONDITIONS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
_SENDABLE = re.compile("[ -~]{1,500}")


class Limits(NamedTuple):
    """They cover all redirects together."""

    most_bytes: int
    seconds: float
    private_hosts: Sequence[str]


def download(address: str, *, accept: str, most_bytes: int, seconds: float) -> bytes:
    """The body at an address, or RequestFailed."""
    body = BytesIO()
    limits = Limits(most_bytes, seconds, settings.PRIVATE_HOSTS)
    download_into(body, address, headers={"Accept": accept}, limits=limits)
    return body.getvalue()


def download_into(
    file: IO[bytes], address: str, *, headers: Mapping[str, str], limits: Limits
) -> dict[str, str] | None:
    """Write the body at an address, or raise RequestFailed.

    Returns the headers that ask for it only if it has changed. Given those, None if it has not.
    """
    deadline = time.monotonic() + limits.seconds
    for hop in range(MOST_REDIRECTS + 1):
        try:
            answer = _get(file, address, headers, limits, deadline)
        except RequestFailed as failure:
            # A server that redirects is itself in order.
            failure.host_wide &= hop == 0
            raise
        if not isinstance(answer, str):
            return answer
        address = answer
    raise RequestFailed(
        Message(
            "The address redirects more than %(most)s times.",
            "too_many_redirects",
            most=MOST_REDIRECTS,
        )
    )


def _get(
    file: IO[bytes], address: str, given: Mapping[str, str], limits: Limits, deadline: float
) -> dict[str, str] | str | None:
    """As `download_into`, or the address that the server redirects to."""
    with _explained_failures():
        url = parse_url(address)
        headers = make_headers(user_agent="Sortiment", basic_auth=url.auth and unquote(url.auth))
        headers |= {**given, "Connection": "close"}
        with connect(url, deadline=deadline, private_hosts=limits.private_hosts) as connection:
            connection.request("GET", url.request_uri, headers=headers, preload_content=False)
            with connection.getresponse() as response:
                if location := response.get_redirect_location():
                    # Headers are read as Latin-1, but servers write addresses in UTF-8.
                    return urljoin(address, location.encode("latin-1").decode(errors="replace"))
                if response.status == HTTPStatus.NOT_MODIFIED and given.keys() & _CONDITIONS:
                    return None
                _require_success(response)
                _copy_body(response, file, limits.most_bytes)
                found = ((name, response.headers.get(of, "")) for name, of in _CONDITIONS.items())
                return {name: text for name, text in found if _SENDABLE.fullmatch(text)}


def check_address(address: str, *, private_hosts: Sequence[str], may_sign_in: bool = False) -> None:
    """RequestFailed unless the address would be tried now. Connects to nothing."""
    if len(address) > ADDRESS_LENGTH:
        raise RequestFailed(
            Message(
                "The address is longer than %(most)s characters.", "too_long", most=ADDRESS_LENGTH
            )
        )
    if " " in address or not address.isprintable():
        raise RequestFailed(
            Message("The address holds a space or an invisible character.", "address_malformed")
        )
    with _explained_failures():
        url = parse_url(address)
        if url.auth and not may_sign_in:
            raise RequestFailed(
                Message("The address must not hold a name or password.", "address_has_password")
            )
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
        raise RequestFailed(Message("The address is malformed.", "address_malformed")) from None
    except TimeoutError:
        raise RequestFailed(
            Message("The server took too long.", "server_slow"), passing=True
        ) from None
    except (OSError, HTTPError, HTTPException):
        raise RequestFailed(
            Message("The server's answer broke off.", "answer_broke_off"), passing=True
        ) from None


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
        Message("The server answered %(status)s.", "server_status", status=response.status),
        passing=passing,
        retry_after=retry_after,
    )


def _copy_body(response: BaseHTTPResponse, file: IO[bytes], most_bytes: int) -> None:
    too_large = RequestFailed(
        Message("The file is larger than %(most)s MB.", "file_too_large", most=most_bytes >> 20)
    )
    if (response.length_remaining or 0) > most_bytes:
        raise too_large
    # Counted after unpacking, which urllib3 does no further than it is asked to read.
    while chunk := response.read(_CHUNK_BYTES, decode_content=True):
        file.write(chunk)
        if file.tell() > most_bytes:
            raise too_large
