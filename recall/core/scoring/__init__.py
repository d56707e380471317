"""The index, and the ranking of products for a shopper, a product or a query."""
