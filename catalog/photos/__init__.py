"""Offers' photos: read from a folder or fetched, and kept once under the hash of their bytes."""

from catalog.photos.decoding import BrokenPhoto
from catalog.photos.files import open_photo, store_photo

__all__ = ["BrokenPhoto", "open_photo", "store_photo"]
