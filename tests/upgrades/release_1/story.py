"""Some weeks of a small marketplace. `make.py` runs this with the code of release 1."""

# ruff: noqa: E402, I001

import csv
import json
import os
from contextlib import redirect_stdout
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path

import django
from django.utils import timezone

# In the past, whenever the tests run. Before the models are imported, whose defaults it is.
AGO = datetime.now(UTC) - datetime(2025, 1, 6, tzinfo=UTC)
timezone.now = lambda: datetime.now(UTC) - AGO
os.environ["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
django.setup()

import keras
import keras_hub
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from PIL import Image, ImageDraw

from access.models import User
from catalog.models import Category, Import, Offer
from console.offer_files import import_files, receive_file
from encoders.core import word_vectors
from jobs.models import Job
from jobs.progress import SILENT
from matcher.arranging import Arrangement, merge_products, split_offers
from matcher.contradictions import contradiction_of
from matcher.models import Pin, Run
from matcher.questions import proposal_for
from partners.appeals.filing import file_appeal
from publishing.feed import latest_cursor
from reviews.models import ReviewItem
from reviews.selectors import open_items
from reviews.services import record_batch, record_decision, take_up, undo_decision
from sortiment import sample
from sortiment.cli.group import sortiment

PASSWORD = "correct horse battery"
# That release takes each pair for one product.
VARIANTS = {
    "tablet": ("Orbis Pad 10 OP-1064 64GB Wi-Fi", "Orbis Pad 10 OP-1064 64GB Wi-Fi Cellular"),
    "drink": ("Refrigerante Guarani Cola Lata 350ml", "Refrigerante Guarani Cola Zero Lata 350ml"),
    "lens": ("Lente Visiva VX-200 Mensal +1.75", "Lente Visiva VX-200 Mensal -1.75"),
}
# Only curators merge these. Each has a story of its own, so that tests can undo them in any order.
KITCHEN = {
    "kettle": ("Steel kettle 1.7 l", "Electric water boiler"),
    "pan": ("Frying pan 28 cm", "Skillet, non-stick", "Frigideira antiaderente"),
    "jar": ("Glass jar with lid", "Storage canister", "Pote de vidro"),
    "mug": ("Enamel mug", "Camping cup"),
    "bowl": ("Mixing bowl 3 l", "Salad dish, large"),
    "knife": ("Bread knife 20 cm", "Serrated slicer", "Faca de pão"),
    "whisk": ("Balloon whisk", "Egg beater"),
    "grater": ("Box grater, four sides", "Cheese shredder"),
    "peeler": ("Vegetable peeler, steel", "Descascador"),
    "ladle": ("Soup ladle", "Concha de sopa"),
    "spoon": ("Wooden spoon", "Colher de pau"),
    "tray": ("Baking tray 40 cm",),
    "sieve": ("Flour sieve",),
}
LAMP = {"title": "Lumo Arc LA-300 desk lamp black", "gtin": "4006381333931", "price": "80"}
# The rows that must outlast an upgrade unchanged.
QUERIES = {
    "ids": "SELECT id, public_id, redirect_to_id FROM catalog_product ORDER BY id",
    "decisions": (
        "SELECT d.id, kind, key, curator_id, verdict, source, supersedes_id FROM reviews_decision d"
        " JOIN reviews_reviewitem i ON i.id = item_id ORDER BY d.id"
    ),
    "moves": "SELECT id, offer_id, from_product_id, to_product_id FROM catalog_move ORDER BY id",
    "appeals": "SELECT id, offer_id, kind, status, note FROM partners_appeal ORDER BY id",
    "runs": "SELECT id, status, offers_moved FROM matcher_run ORDER BY id",
    "frozen offers": "SELECT offer_id, run_id FROM matcher_pin ORDER BY id",
    "photos": (
        "SELECT external_id, sha256 FROM catalog_offer o JOIN catalog_photo p ON p.id = photo_id"
        " ORDER BY o.id"
    ),
}


def cli(*args):
    sortiment(args, standalone_mode=False)


def ingest(what, rows):
    with Path("sent.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    cli("ingest", what, "sent.csv")


def offers_of(things, **values):
    return [
        {"seller": f"shop-{at}", "id": f"{name}-{at}", "title": title, "price": "100", **values}
        for name, titles in things.items()
        for at, title in enumerate(titles)
    ]


def label(one, other, match):
    sides = {"left": one, "right": other}
    names = {f"{side}_{key}": row[key] for side, row in sides.items() for key in ("seller", "id")}
    return names | {"match": match}


def offer(name):
    return Offer.objects.get(external_id=name)


def keep_the_models_small():
    word_vectors.FEWEST_BUCKETS = word_vectors.MOST_BUCKETS = 10
    keras.utils.set_random_seed(0)
    backbone = keras_hub.models.DenseNetBackbone(stackwise_num_repeats=[1, 1], growth_rate=4)
    backbone.save_to_preset("backbone")


def draw_photos(rows):
    for at, row in enumerate(rows):
        image = Image.new("RGB", (120, 120), "white")
        ImageDraw.Draw(image).regular_polygon((60, 60, 50), 3 + at, fill=(40 * at, 90, 160))
        row["image_link"] = f"{row['id']}.png"
        image.save(row["image_link"])


def go_live():
    made = sample.marketplace(size=100, faults=True)
    kitchen = offers_of(KITCHEN, product_type="Kitchen > Tools")
    draw_photos(kitchen[:5])
    ingest("offers", [*made.offers, *offers_of(VARIANTS), *kitchen])
    products = {}
    for row in made.offers:
        products.setdefault(made.truth[row["seller"], row["id"]], []).append(row)
    imported, confirmed, parted = [rows for rows in products.values() if len(rows) > 2][:3]
    ingest("groups", [{"seller": r["seller"], "id": r["id"], "product": "SKU-1"} for r in imported])
    sample.write_events(Path("events.csv"), made, now=timezone.now(), shoppers=40)
    cli("ingest", "events", "events.csv")
    department = imported[0]["product_type"].split(" > ")[0]
    cli("policy", "set", "merge_at=0.5", "--category", department)
    cli("policy", "set", "merge_at=1", "--category", "Kitchen")
    cli("policy", "set", "second_review_share=0")
    cli("run")
    cursor = latest_cursor()
    ingest("labels", [label(*confirmed[:2], 1), label(*parted[:2], 0)])
    cli("run", "match")
    cli("model", "rollback")
    cli("run", "match")
    return cursor


class Curator:
    def __init__(self, name, role="curator"):
        self.user = User.objects.create_user(name, password=PASSWORD, role=role)

    def decide(self, item, verdict, **detail):
        return record_decision(item_id=item.pk, curator=self.user, verdict=verdict, detail=detail)

    def answer(self, one, other, verdict, *, replace=False):
        pair = sorted((offer(one).pk, offer(other).pk))
        question = proposal_for(*pair, priority=1, score=0.5, category=offer(one).category_id)
        take_up(kind="match", proposal=question, curator=self.user)
        detail = {"replace": contradiction_of(*pair).seal} if replace else {}
        return self.decide(open_items("match").get(key=question.key), verdict, **detail)

    def merge(self, one, other):
        products = {"one": offer(one).product_id, "other": offer(other).product_id}
        seal = Arrangement.merge(**products).seal
        return merge_products(**products, curator=self.user, seal=seal)[0]

    def split(self, name):
        plan = {"product": offer(name).product_id, "leaving": [offer(name).pk], "singly": False}
        return split_offers(**plan, curator=self.user, seal=Arrangement.split(**plan).seal)[0]

    def uphold(self, appeal):
        return self.decide(open_items("appeals").get(key=str(appeal.pk)), "uphold")

    def undo(self, decision):
        undo_decision(decision_id=decision.pk, curator=self.user)


def reword(name, title):
    ingest("offers", offers_of({name: [title]}, product_type="Kitchen > Tools"))


def revert_a_run():
    ingest("offers", offers_of({"lamp": [""] * 3}, **LAMP))
    cli("run", "match")
    assert offer("lamp-0").product == offer("lamp-2").product
    cli("runs", "revert", str(Run.objects.latest("pk").pk))
    assert Pin.objects.filter(offer=offer("lamp-0")).exists()


def revert_an_import():
    rows = offers_of({"ladle": KITCHEN["ladle"]})
    ingest("groups", [{"seller": r["seller"], "id": r["id"], "product": "SKU-2"} for r in rows])
    cli("imports", "revert", str(Import.objects.latest("pk").pk))


def curate(ana, bia):
    """The decisions that tests undo, by name."""
    given = {"kettles": ana.answer("kettle-0", "kettle-1", "same")}

    ana.answer("pan-0", "pan-1", "same")
    ana.answer("pan-1", "pan-2", "same")
    given["pans replaced"] = bia.answer("pan-0", "pan-2", "different", replace=True)

    ana.answer("jar-0", "jar-1", "same")
    ana.answer("jar-1", "jar-2", "same")
    given["jars split"] = bia.split("jar-2")

    ana.answer("mug-0", "mug-1", "different")
    bia.merge("mug-0", "mug-1")
    # A split that displaces a merge, which displaced an answer.
    given["mugs split"] = ana.split("mug-1")

    ana.undo(ana.answer("bowl-0", "bowl-1", "same"))
    given["bowls merged"] = bia.merge("bowl-0", "bowl-1")

    ana.answer("knife-0", "knife-1", "same")
    ana.answer("knife-1", "knife-2", "same")
    appeal = file_appeal(offer=offer("knife-2"), kind="match", note="Mine is another knife.")
    given["knife's appeal"] = bia.uphold(appeal)

    ana.answer("spoon-0", "spoon-1", "same")
    bia.undo(bia.uphold(file_appeal(offer=offer("spoon-1"), kind="match", note="Not mine.")))

    elsewhere = Category.objects.get(path="Kitchen")
    appeal = file_appeal(
        offer=offer("tray-0"), kind="category", note="No tool.", category="Kitchen"
    )
    given["tray's appeal"] = bia.uphold(appeal)
    assert offer("tray-0").category == elsewhere
    file_appeal(offer=offer("sieve-0"), kind="category", note="No tool.", category="Kitchen")

    given["lamps"] = ana.answer("lamp-0", "lamp-1", "same")

    cli("policy", "set", "second_review_share=1")
    first = ana.answer("whisk-0", "whisk-1", "different")
    bia.decide(ReviewItem.objects.get(first_answer=first), "same")
    cli("policy", "set", "second_review_share=0")

    def next_in(kind):
        return open_items(kind).order_by("-priority", "pk")

    flagged = next_in("anomalies").exclude(first_offer__seller__name__startswith="shop-")
    given["anomalies"] = ana.decide(flagged[0], "move", category=elsewhere.pk)
    given["edges"] = ana.decide(next_in("edges")[0], "reject")
    given["tags"] = ana.decide(next_in("tags")[0], "rename", name="Novidade")
    grid = [item.pk for item in next_in("similar")[:2]]
    given["similar"] = record_batch(item_ids=grid, curator=ana.user, verdict="confirm")[0]
    return {name: decision.pk for name, decision in given.items()}


def send_from_the_overview(name, title):
    content = f"id,title\n{name},{title}\n".encode()
    receive_file(file=SimpleUploadedFile(f"{name}.csv", content), seller="shop-0")


def key_for_the_storefront():
    with redirect_stdout(StringIO()) as printed:
        cli("key", "--storefront")
    return printed.getvalue().strip()


def main():
    keep_the_models_small()
    cursors = ["0", go_live()]
    Curator("admin", "admin")
    ana, bia = Curator("ana"), Curator("bia")
    ana.answer("grater-0", "grater-1", "same")
    ana.answer("peeler-0", "peeler-1", "same")
    reword("grater", "Box grater with four sides")
    cli("run", "match")
    revert_a_run()
    revert_an_import()
    decisions = curate(ana, bia)
    reword("peeler", "Steel vegetable peeler")  # which no run sees
    send_from_the_overview("rake", "Garden rake 14 tines")
    import_files(progress=SILENT)
    cli("export", "catalog", "-o", "catalog.jsonl")  # publishes what waits
    cursors.append(latest_cursor())
    send_from_the_overview("hose", "Garden hose 15 m")

    key = key_for_the_storefront()
    storefront = Client(headers={"Authorization": f"Bearer {key}", "Host": "127.0.0.1"})
    paths = ["catalog?limit=1000", *(f"changes?limit=1000&after={each}" for each in cursors)]
    facts = {
        "decisions": decisions,
        "waiting jobs": list(Job.objects.filter(status="waiting").values_list("pk", "kind")),
        "key": key,
        "feed": {path: storefront.get(f"/api/v1/{path}").json() for path in paths},
        "tables": {},
    }
    with connection.cursor() as cursor:
        for name, query in QUERIES.items():
            cursor.execute(query)
            facts["tables"][name] = {"query": query, "rows": cursor.fetchall()}
    Path("facts.json").write_text(json.dumps(facts))
    cli("export", "offers", "-o", "offers.csv")
    cli("export", "products", "-o", "products.csv")
    cli("backup", "backup.tar")
    connection.close()


main()
