"""Model versions: their store, cache and gate."""
