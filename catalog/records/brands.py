"""How the catalog's sellers usually spell each brand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

from django.db.models import Count

from catalog import limits
from catalog.attributes.values import says_nothing
from catalog.models import BrandSpelling
from catalog.records.votes import usual_spelling
from catalog.words import fold, squash
from common.bulk import insert_rows, rows_among

_NO_BRAND = {"generic", "generico", "generica", "unbranded", "nobrand", "semmarca"}


@lru_cache(maxsize=20_000)
def brand_key(brand: str) -> str:
    """Empty if it names no brand."""
    key = squash(fold(brand))
    is_none = key in _NO_BRAND or says_nothing(brand)
    return "" if is_none or max(len(brand), len(key)) > limits.NAME_LENGTH else key


def note_spellings(written: Iterable[tuple[int, str]]) -> list[int]:
    """Each is a seller and a brand. Returns the rows of the brands whose usual spelling changed."""
    found = {(key, brand, seller) for seller, brand in written if (key := brand_key(brand))}
    if not found:
        return []
    rows = BrandSpelling.objects.filter(seller_key__among={seller for *_, seller in found})
    columns = rows.values_list("brand", "spelling", "seller_key")
    if not (new := found.difference(rows_among(columns, "brand", {key for key, *_ in found}))):
        return []
    before = usual_spellings({key for key, *_ in new})
    insert_rows(BrandSpelling, ["brand", "spelling", "seller_key"], sorted(new))
    changed = [key for key, text in usual_spellings(before).items() if text != before[key]]
    return list(rows_among(BrandSpelling.objects.values_list("pk", flat=True), "brand", changed))


def usual_spellings(keys: Collection[str]) -> dict[str, str]:
    counted = BrandSpelling.objects.values_list("brand", "spelling").annotate(Count("pk"))
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for key, spelling, sellers in sorted(rows_among(counted, "brand", keys)):
        uses[key][spelling] = sellers
    return {key: usual_spelling(spellings) for key, spellings in uses.items()}
