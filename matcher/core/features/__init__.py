"""Named evidence about a pair of offers, from the two offers alone."""
