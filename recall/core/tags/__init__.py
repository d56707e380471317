"""From offers' text to each product's tags."""
