"""What the curators' pages show of the network."""
