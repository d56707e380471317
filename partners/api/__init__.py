"""The sellers' API. docs/sellers.md is its guide."""
