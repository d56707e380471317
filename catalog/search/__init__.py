"""Finding products by what a person types."""
