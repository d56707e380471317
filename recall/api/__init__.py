"""The storefront's API. docs/storefront.md is its guide."""
