"""Which addresses may be connected to."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

from requests_hardened.ip_filter import InvalidIPAddress, get_ip_address
from urllib3.util.connection import allowed_gai_family

from access.outbound.errors import RequestFailed
from common.messages import Message


def permitted_addresses(host: str, port: int, private_hosts: Sequence[str]) -> list[str]:
    """The host's IP addresses. Connect to these: asked again, the name may give others."""
    try:
        records = socket.getaddrinfo(host, port, allowed_gai_family(), socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise RequestFailed(
            Message("The server's name was not found.", "server_unknown"),
            passing=True,
            host_wide=True,
        ) from None
    addresses = list(dict.fromkeys(str(record[4][0]) for record in records))
    if not all(_is_excepted(host, each, private_hosts) or _is_public(each) for each in addresses):
        raise RequestFailed(
            Message("The address is in a private network.", "address_private"), host_wide=True
        )
    return addresses


def _is_public(address: str) -> bool:
    try:
        ip, _ = get_ip_address(address, 0, allow_loopback=False)
    except (InvalidIPAddress, OSError):
        return False
    # The library lets these through: fec0::/10, and IPv4 addresses written as ::a.b.c.d.
    return not (ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local))


def _is_excepted(host: str, address: str, private_hosts: Sequence[str]) -> bool:
    for entry in private_hosts:
        if entry == host.removesuffix("."):
            return True
        with suppress(ValueError):  # the entry is a name
            if ip_address(address) in ip_network(entry):
                return True
    return False
