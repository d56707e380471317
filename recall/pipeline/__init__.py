"""Building the tag network. Only workers and commands import it."""
