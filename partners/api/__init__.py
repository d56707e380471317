"""The sellers' API. docs/api.md is its guide."""
