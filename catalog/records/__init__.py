"""One record for each product, from what its sellers and curators say."""
