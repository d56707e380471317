"""Requests to addresses that others chose: never into a private network, and never for long."""

from access.outbound.downloads import download
from access.outbound.errors import RequestFailed

__all__ = ["RequestFailed", "download"]
