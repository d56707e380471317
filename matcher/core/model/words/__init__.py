"""Learns a catalog's vocabulary from how the offers of one product differ, and those of two."""
