"""Tables for other systems."""
