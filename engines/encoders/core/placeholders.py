"""Tells a stand-in picture from a product's own, which its sellers may all be using."""

from collections.abc import Iterable

from rapidfuzz import fuzz

from catalog.words import fold, parts

# A picture that is shown for this many unrelated titles says nothing about any of them.
MANY_PRODUCTS = 5
UNRELATED_BELOW = 55


def names_many_products(titles: Iterable[str]) -> bool:
    """Whether the titles of the offers that show one picture are of many unrelated products."""
    unrelated: list[str] = []
    for title in titles:
        plain = " ".join(parts(fold(title)))
        if all(fuzz.token_set_ratio(plain, other) < UNRELATED_BELOW for other in unrelated):
            unrelated.append(plain)
            if len(unrelated) == MANY_PRODUCTS:
                return True
    return False
