"""What keeps products as they are, and what is asked about them."""
