"""The network of tags: its edges, their weights, and the vectors that they give."""
