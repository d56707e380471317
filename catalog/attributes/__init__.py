"""What an offer says of its product, under one name and in one spelling."""
