"""Requests to addresses that others chose: never into a private network, and never for long."""

from access.outbound.client import Limits, check_address, download, download_into, post
from access.outbound.errors import RequestFailed

__all__ = ["Limits", "RequestFailed", "check_address", "download", "download_into", "post"]
