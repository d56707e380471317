"""A small catalog whose assessments are written by hand."""

import csv
import io

from anomalies.models import Assessment
from anomalies.review.flags import refresh_flags
from catalog.categories.paths import find_category
from catalog.models import Offer
from common.progress import SILENT
from feeds.importing.offers import import_offers

KETTLES, LAMPS, PHONES = "Home > Kettles", "Home > Lamps", "Tech > Phones"


def file_offers(path, titles, *, seller="Acme", **columns):
    rows = [
        {"id": title, "title": title, "product_type": path, "price": "20"} | columns
        for title in titles
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    report = import_offers(io.BytesIO(text.getvalue().encode()), seller=seller, progress=SILENT)
    assert not report.rejected
    return [Offer.objects.get(seller__name=seller, external_id=title) for title in titles]


def assess(offer, suspicion=0.01, *, reason="category", suggested=(), **fields):
    offer.refresh_from_db()
    suggestions = [[find_category(path).pk, 0.8 / rank] for rank, path in enumerate(suggested, 1)]
    values = {
        "revision": offer.revision,
        "scored_under": "by hand",
        "suspicion": suspicion,
        "reason": reason,
        "ensemble": 0,
        "typicality": 1 - suspicion,
        "suggestions": suggestions,
        "evidence": {},
        "price_against_product": False,
    }
    Assessment.objects.update_or_create(offer=offer, defaults=values | fields)
    refresh_flags([offer.pk])
    return offer


def sound_catalog():
    """Six of each kind; the higher its number, the more typical."""
    for path, noun in ((KETTLES, "Kettle"), (LAMPS, "Lamp"), (PHONES, "Phone")):
        for number, offer in enumerate(file_offers(path, [f"{noun} {n}" for n in range(6)])):
            assess(offer, typicality=0.5 + number / 20)


def stray(title, suspicion=0.9, *, path=KETTLES, suggested=(PHONES, LAMPS), **fields):
    [offer] = file_offers(path, [title])
    return assess(offer, suspicion, suggested=suggested, **fields)


def flood(size=7):
    return [stray(f"Stray phone {n}", 0.8 - n / 1000) for n in range(size)]


def filed_under(offers):
    return [Offer.objects.get(pk=offer.pk).category.path for offer in offers]
