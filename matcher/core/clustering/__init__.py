"""From scored pairs to groups of offers."""
