"""The engines whose crashes are traced to an offer. They register at start-up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Engine:
    job: str
    # A module with `suspects()`, the offers that a run would read, and `rehearse(offer_ids)`, which
    # does with them what a run does and leaves scores and products as they are.
    rehearsal: str
    other_jobs: tuple[str, ...] = ()
    reads_photos: bool = True


ENGINES: dict[str, Engine] = {}


def register_engine(engine: Engine) -> None:
    ENGINES[engine.job] = engine
