"""What a storefront reads to keep its own copy of the catalog."""
