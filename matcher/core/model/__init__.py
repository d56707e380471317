"""From the features of pairs to probabilities, and how that is learned."""
