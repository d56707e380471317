"""Reading offers: their words, measures and columns, and what a catalog teaches about words."""
