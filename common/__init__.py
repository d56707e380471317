"""Small things that every package needs, and that know nothing of catalogs."""
