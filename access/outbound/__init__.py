"""Requests to addresses that others chose: never into a private network, and never for long."""

from access.outbound.downloads import download
from access.outbound.errors import RequestFailed
from access.outbound.posts import check_address, post

__all__ = ["RequestFailed", "check_address", "download", "post"]
