"""How long work tells whoever is watching where it stands. Free of Django, for algorithms."""

import sys

from tqdm import tqdm


class Progress:
    """Tells nobody. Subclasses show it somewhere."""

    def stage(self, name: str, total: int | None = None) -> None:
        """Begin the next stage, of `total` steps if that is known."""

    def advance(self, amount: int = 1) -> None:
        """Count finished steps of the current stage."""

    def note(self, message: str) -> None:
        """Say something worth reading, such as a result."""


SILENT = Progress()


class TerminalProgress(Progress):
    """A bar for each stage on standard error; in a log file, a line for each stage."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def stage(self, name: str, total: int | None = None) -> None:
        self.close()
        if not sys.stderr.isatty():
            self.note(name if total is None else f"{name} ({total:,})")
            return
        counted = "{desc}: {percentage:3.0f}%|{bar}| {n:,}/{total:,} [{elapsed}<{remaining}]"
        self._bar = tqdm(
            desc=name,
            total=total,
            bar_format=counted if total else "{desc} [{elapsed}]",
            dynamic_ncols=True,
        )

    def advance(self, amount: int = 1) -> None:
        if self._bar is None:
            return
        if self._bar.total:
            amount = min(amount, int(self._bar.total - self._bar.n))
        else:
            self._bar.bar_format = "{desc}: {n:,} [{elapsed}]"
        self._bar.update(amount)

    def note(self, message: str) -> None:
        tqdm.write(message, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
