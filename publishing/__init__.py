"""The catalog as a storefront knows it, and the feed of its changes."""
