"""Makes `backup.tar.gz` with the release whose models are in format 1 (commit b30b42e).

    python make_backup.py CHECKOUT_OF_THAT_RELEASE

The backup lacks the models' files. They are large, and no later release may open them.
"""

import csv
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# That release takes each pair for one product.
VARIANTS = {
    "tablet": ("Orbis Pad 10 OP-1064 64GB Wi-Fi", "Orbis Pad 10 OP-1064 64GB Wi-Fi Cellular"),
    "drink": ("Refrigerante Guarani Cola Lata 350ml", "Refrigerante Guarani Cola Zero Lata 350ml"),
    "lens": ("Lente Visiva VX-200 Mensal +1.75", "Lente Visiva VX-200 Mensal -1.75"),
}


def write(name, rows):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return name


def label(one, other, match):
    sides = {"left": one, "right": other}
    names = {f"{side}_{key}": row[key] for side, row in sides.items() for key in ("seller", "id")}
    return names | {"match": match}


def main(release):
    sys.path.insert(0, release)
    from sortiment.demo.sample import marketplace

    def cli(*args, check=True):
        environment = os.environ | {"SORTIMENT_HOME": "home", "PYTHONPATH": release}
        command = [sys.executable, f"{release}/manage.py", *args]
        subprocess.run(command, env=environment, check=check)

    made = marketplace(size=120)
    offers = [{key: row[key] for key in row if key != "image_link"} for row in made.offers]
    variants = [
        {"seller": f"shop-{at}", "id": f"{name}-{at}", "title": title, "price": "100"}
        for name, titles in VARIANTS.items()
        for at, title in enumerate(titles)
    ]
    products = {}
    for row in offers:
        products.setdefault(made.truth[row["seller"], row["id"]], []).append(row)
    imported, confirmed, parted = [rows for rows in products.values() if len(rows) > 2][:3]
    groups = [
        {"seller": row["seller"], "id": row["id"], "product": "SKU-1"} for row in imported[:2]
    ]

    cli("ingest", "offers", write("offers.csv", offers + variants))
    cli("ingest", "groups", write("groups.csv", groups))
    cli("policy", "set", "merge_at=0.5", "--category", offers[0]["product_type"].split(" > ")[0])
    cli("run", "match")
    answers = [label(*confirmed[:2], 1), label(*parted[:2], 0)]
    cli("ingest", "labels", write("labels.csv", answers))
    cli("run", "match")
    cli("model", "rollback")
    cli("run", "match")
    cli("export", "products", "-o", str(HERE / "products.csv"))
    shutil.rmtree(next(Path("home").rglob("models")))
    cli("backup", "backup.tar", check=False)
    (HERE / "backup.tar.gz").write_bytes(gzip.compress(Path("backup.tar").read_bytes()))


if __name__ == "__main__":
    checkout = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(checkout)
