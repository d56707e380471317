"""A small shop whose tag network is built in this process. Offers are named by their ids."""

import csv

import numpy as np

from catalog.models import Offer
from catalog.products.membership import Cause, apply_groups
from common.progress import SILENT
from feeds.importing.offers import import_offers
from recall.core.tags.mentions import Mentions
from recall.core.tags.tagging import tag_products
from recall.models import MICROSECONDS, Shopper, ShopperEvent
from recall.pipeline.runs import run
from recall.serving import lookups

DAY = 86_400
START = 1_700_000_000
BRANDS = ("Arvo", "Belmar", "Corvin", "Dunay", "Elvar", "Fenn")
SLOGANS = ("bargain", "genuine", "clearance", "exclusive", "bestseller", "unbeatable", "wow")
KINDS = {
    "tent": ("Camping tent waterproof", "Outdoors > Shelter"),
    "stove": ("Gas stove portable burner", "Outdoors > Cooking"),
    "kettle": ("Electric kettle steel", "Home > Kitchen"),
    "mug": ("Ceramic mug glazed", "Home > Tableware"),
}


class Storefront:
    """`stock()` gives it six of each kind, one of each brand: "tent0" to "mug5"."""

    def __init__(self, folder):
        self.folder, self.rows, self.clock = folder, {}, START

    def stock(self):
        for kind, (title, path) in KINDS.items():
            for number, brand in enumerate(BRANDS):
                row = {"title": f"{brand} {title}", "brand": brand, "product_type": path}
                self.rows[f"{kind}{number}"] = row
        self.send(*self.rows)
        return self

    def oddments(self):
        """Things to doubt: slogans on products of all kinds, and a lamp like nothing else."""
        for number, slogan in enumerate(SLOGANS):
            for place, kind in enumerate(KINDS):
                name = f"{kind}{(number + place * (number // 6 + 1)) % 6}"
                self.rows[name]["title"] += f", {slogan}"
        self.rows["oddity"] = {"title": "Brass lamp, bargain", "product_type": "Home > Lighting"}
        self.send(*self.rows)
        for number in range(12):
            self.visit(f"collector{number}", "oddity")
        return self

    def send(self, *ids, **changes):
        """Upload the offers, as they were last sent but for the changes."""
        for name in ids:
            self.rows[name] = {"id": name, "seller": "shop"} | self.rows.get(name, {}) | changes
        columns = {column: None for name in ids for column in self.rows[name]}
        with (self.folder / "offers.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(self.rows[name] for name in ids)
        assert not import_offers(self.folder / "offers.csv").rejected

    def build(self):
        run(progress=SILENT)
        return self

    def offer(self, name):
        return Offer.objects.select_related("product").get(external_id=name)

    def visit(self, user, *ids, action="view", days_later=0):
        """One event for each offer, a second apart."""
        shopper, _ = Shopper.objects.get_or_create(name=user)
        self.clock += days_later * DAY
        for name in ids:
            self.clock += 1
            ShopperEvent.objects.create(
                shopper=shopper, offer=self.offer(name), action=action, at=self.clock * MICROSECONDS
            )

    def campers(self, count=40):
        """Shoppers who go from a tent to a stove, and as many from a kettle to a mug."""
        visits = {
            f"{who}{number}": (f"{first}{number % 5}", f"{then}{(number // 5) % 5}")
            for number in range(count)
            for who, first, then in [("camper", "tent", "stove"), ("cook", "kettle", "mug")]
        }
        Shopper.objects.bulk_create((Shopper(name=name) for name in visits), ignore_conflicts=True)
        shoppers = dict(Shopper.objects.values_list("name", "pk"))
        offers = dict(Offer.objects.values_list("external_id", "pk"))
        steps = [(shoppers[user], offers[name]) for user, ids in visits.items() for name in ids]
        ShopperEvent.objects.bulk_create(
            ShopperEvent(shopper_id=shopper, offer_id=offer, action="view", at=at * MICROSECONDS)
            for at, (shopper, offer) in enumerate(steps, self.clock + 1)
        )
        self.clock += len(steps)
        return self

    def group(self, *groups):
        """Make each list of offers one product."""
        keys = [[self.offer(name).pk for name in group] for group in groups]
        apply_groups(groups=keys, cause=Cause("decision", "test"))

    def recommended(self, user, limit=5, **options):
        return ids_of(lookups.recommend_for_shopper(user, limit=limit, **options))

    def similar(self, name, limit=5, **options):
        return ids_of(lookups.similar_products(self.offer(name).product_id, limit=limit, **options))

    def found(self, query, limit=10, **options):
        return ids_of(lookups.search(query, limit=limit, **options))


def tagged(products):
    """The tags and weights of products, each given as its offers' wordings."""
    products = list(products)
    mentions = Mentions.joined(map(Mentions.read, products))
    return tag_products(mentions, np.arange(len(mentions)), np.array([*map(len, products)], int))


def ids_of(results):
    return [result.card.offer_id for result in results]
