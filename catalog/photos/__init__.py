"""Offers' photos: read from a folder or fetched, and kept once under the hash of their bytes."""
