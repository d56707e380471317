"""A catalog driven as its users drive it. Offers are named by their ids."""

import csv
import io

from catalog.models import Offer
from catalog.policies.services import set_policies
from catalog.products.membership import Cause
from common.progress import SILENT
from feeds.importing.groups import import_groups
from feeds.importing.offers import import_offers
from jobs.models import Job
from matcher import names
from matcher.exports import queue_table
from matcher.grouping.regrouping import regroup
from matcher.grouping.rules import Rules
from matcher.models import Pair
from matcher.names import NETWORKS_JOB
from matcher.pipeline.runs import run, train_networks
from matcher.review.answers.labels import import_labels
from matcher.review.questions.audits import draw_audits
from matcher.review.questions.items import item_key
from matcher.runs.approval import going_ahead
from matcher.store.offers import id_array
from matcher.store.pair_files import COLUMNS
from reviews.models import ReviewItem
from reviews.services import record_decision


def csv_file(columns, rows):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *rows])
    return io.BytesIO(text.getvalue().encode())


def every_offer():
    return id_array(Offer.objects.values_list("pk", flat=True))


class Market:
    def upload(self, *rows):
        columns = list(dict.fromkeys(name for row in rows for name in row))
        values = [[row.get(name, "") for name in columns] for row in rows]
        report = import_offers(csv_file(columns, values), seller=None)
        assert not report.as_dict()["rejected"]

    def add(self, ids, **columns):
        """One offer for each id, each from a seller of its own."""
        self.upload(
            *(
                {"seller": f"shop-{name}", "id": name, "title": f"Offer {name}", **columns}
                for name in ids
            )
        )

    def offer(self, name):
        return Offer.objects.select_related("seller", "product").get(external_id=name)

    def keys(self, pair):
        return sorted(self.offer(name).pk for name in pair)

    def named(self, pair):
        return [part for name in pair for part in (self.offer(name).seller.name, name)]

    def compare(self, pair, probability, *, text=0, conflict=0):
        """Store a pair's scores by hand."""
        left, right = self.keys(pair)
        scores = {"probability": probability, "text": text, "conflict": conflict}
        Pair.objects.update_or_create(
            left_id=left,
            right_id=right,
            defaults={"evidence": 0, "correction": 0, "rivalry": 0, **scores},
        )

    def scores(self, **probabilities):
        for pair, probability in probabilities.items():
            self.compare(pair, probability)

    def set(self, category=None, **values):
        set_policies(values={name: str(value) for name, value in values.items()}, category=category)

    def regroup(self):
        """The end of a run, on the scores that are stored."""
        regroup(offer_ids=Offer.objects.values_list("pk", flat=True), cause=Cause("run", "test"))
        draw_audits(Rules())

    def run(self, progress=SILENT):
        """As the `run` command, which is never held."""
        with going_ahead():
            run(progress=progress)
            if Job.objects.filter(kind=NETWORKS_JOB).delete()[0]:
                train_networks(progress=progress)
                run(progress=progress)

    def adopt(self, **products):
        rows = [(*self.named([name]), product) for name, product in products.items()]
        import_groups(csv_file(("seller", "id", "product"), rows))

    def label(self, *answers):
        rows = [(*self.named(pair), match) for pair, match in answers]
        return import_labels(csv_file((*COLUMNS, "match"), rows), progress=SILENT).as_dict()

    def item(self, pair):
        return ReviewItem.objects.get(kind=names.QUEUE, key=item_key(*self.keys(pair)))

    def decide(self, pair, verdict, curator):
        return record_decision(item_id=self.item(pair).pk, curator=curator, verdict=verdict)

    def product_ids(self):
        return dict(Offer.objects.values_list("external_id", "product__public_id"))

    def together(self, *ids):
        products = self.product_ids()
        return len({products[name] for name in ids}) == 1

    def groups(self):
        """For one-letter ids, as in ["ab", "c"]."""
        members = {}
        for name, product in sorted(self.product_ids().items()):
            members[product] = members.get(product, "") + name
        return sorted(members.values())

    def queue(self):
        return [(row[1], row[3]) for row in queue_table(None)[1]]

    def asked(self):
        """For one-letter ids, as in ["ab", "cd"]."""
        return ["".join(pair) for pair in self.queue()]
