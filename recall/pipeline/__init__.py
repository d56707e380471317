"""Building the tag network. Only workers and commands import it."""

from recall.pipeline.runs import run

__all__ = ["run"]
