"""Offers to go through in turns, where a turn also deals with others than it was given."""

import numpy as np

from common.arrays import Ints, positions


class Worklist:
    def __init__(self, offer_ids: Ints) -> None:
        """The ids are sorted."""
        self._ids, self._waiting = offer_ids, np.ones(len(offer_ids), bool)
        self._first, self._count = 0, len(offer_ids)

    def __len__(self) -> int:
        return self._count

    def take(self, most: int) -> Ints:
        """The first that are waiting. They wait until they are ticked off."""
        self._first += int(self._waiting[self._first :].argmax())
        ahead = slice(self._first, self._first + 20 * most)
        return self._ids[ahead][self._waiting[ahead]][:most]

    def tick_off(self, offer_ids: Ints) -> int:
        """Returns how many of these were waiting."""
        at = positions(self._ids, offer_ids)
        at = at[(at >= 0) & self._waiting[at]]
        self._waiting[at] = False
        self._count -= len(at)
        return len(at)
