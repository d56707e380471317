"""The demo and its sample marketplace."""
