"""The search for anomalies. Only workers and commands import it."""
