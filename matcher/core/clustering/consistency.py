"""Decisions imply others: this notices one that contradicts what is already decided."""

from collections import defaultdict


class Ledger:
    def __init__(self) -> None:
        self._groups: dict[int, set[int]] = {}
        self._apart: defaultdict[int, set[int]] = defaultdict(set)

    def _group(self, offer: int) -> set[int]:
        return self._groups.setdefault(offer, {offer})

    def contradiction(self, left: int, right: int, *, same: bool) -> tuple[int, int] | None:
        """Two offers whose standing rules this verdict out, or None if it fits."""
        one, other = sorted((self._group(left), self._group(right)), key=len)
        if not same:
            return (left, right) if one is other else None
        return min(((a, b) for a in one for b in self._apart[a] & other), default=None)

    def settles(self, left: int, right: int) -> bool:
        return any(self.contradiction(left, right, same=same) for same in (True, False))

    def record(self, left: int, right: int, *, same: bool) -> None:
        smaller, larger = sorted((self._group(left), self._group(right)), key=len)
        if not same:
            self._apart[left].add(right)
            self._apart[right].add(left)
        elif smaller is not larger:
            larger |= smaller
            self._groups |= dict.fromkeys(smaller, larger)
