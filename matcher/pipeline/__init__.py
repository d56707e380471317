"""The matching run. Only workers and commands import it."""
