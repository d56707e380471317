"""Requests to addresses that others chose: never into a private network, and never for long."""

from access.outbound.client import check_address, download, post
from access.outbound.errors import RequestFailed

__all__ = ["RequestFailed", "check_address", "download", "post"]
