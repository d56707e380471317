"""The matching run. Only workers and commands import it."""

from matcher.pipeline.runs import run

__all__ = ["run"]
