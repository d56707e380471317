"""The marketplace's own API, which writes for all sellers at once."""
