"""The pages that combine the engines: overview, catalog, products and policies."""
