"""The search for anomalies. Only workers and commands import it."""

from anomalies.pipeline.runs import run

__all__ = ["run"]
