"""Taking in files of offers and of existing products."""
