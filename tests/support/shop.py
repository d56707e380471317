"""A catalog whose assessments are put in by hand. Offers are named by their ids."""

import csv

from anomalies import names
from anomalies.exports import anomaly_table, queue_table
from anomalies.models import Assessment
from anomalies.review.flags import refresh_flags
from catalog.categories.paths import find_category
from catalog.models import Offer
from feeds.importing.offers import import_offers
from reviews.selectors import open_items
from reviews.services import record_batch, undo_decision
from tests.support.pictures import picture

PHONES, BOOKS, TOYS = "Tech > Phones", "Books", "Toys"


class Shop:
    """Starts with one offer in each of three categories, from the seller "shop"."""

    def __init__(self, folder, curator):
        self.folder, self.curator, self.rows = folder, curator, {}
        for seed in range(2):
            picture(seed).save(folder / f"{seed}.png")
        for path in (PHONES, BOOKS, TOYS):
            self.send(path, seller="shop", product_type=path, image_link="")

    def send(self, *ids, **changes):
        """Upload the offers, as they were last sent but for the changes."""
        usual = {"seller": "partner", "title": "Orbit X2 smartphone 128 GB", "price": "100"}
        usual |= {"product_type": BOOKS, "image_link": "0.png"}
        for name in ids:
            self.rows[name] = self.rows.get(name, {"id": name, **usual}) | changes
        with (self.folder / "offers.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["id", *usual])
            writer.writeheader()
            writer.writerows(self.rows[name] for name in ids)
        return import_offers(self.folder / "offers.csv")

    def offer(self, name):
        return Offer.objects.get(external_id=name)

    def filed(self, name):
        return str(self.offer(name).category or "")

    def assess(self, *ids, suspicion=0.9, reason="category", suggest=(PHONES,), likelihood=0.8):
        """What a run does for these offers."""
        suggestions = [[find_category(path).pk, likelihood] for path in suggest]
        offers = Offer.objects.filter(external_id__in=ids)
        for offer in offers:
            values = {"revision": offer.revision, "suspicion": suspicion, "reason": reason}
            values |= {"suggestions": suggestions, "evidence": {"fit": suspicion}}
            values |= {"ensemble": -0.25, "typicality": 0, "price_against_product": False}
            Assessment.objects.update_or_create(offer=offer, defaults=values)
        refresh_flags([offer.pk for offer in offers])

    def item(self, name):
        return open_items(names.QUEUE).get(payload__offer=self.offer(name).pk)

    def queue(self):
        return [row[1] for row in queue_table(None)[1]]

    def exported(self):
        return {row[1]: row[2:] for row in anomaly_table()[1]}

    def answer(self, verdict, *ids, to=None):
        detail = {"category": find_category(to).pk} if to else {}
        asked = dict(open_items(names.QUEUE).values_list("payload__offer", "pk"))
        offers = dict(Offer.objects.values_list("external_id", "pk"))
        items = [asked[offers[name]] for name in ids]
        return record_batch(item_ids=items, curator=self.curator, verdict=verdict, detail=detail)[0]

    def undo(self, decision):
        undo_decision(decision_id=decision.pk, curator=self.curator)
