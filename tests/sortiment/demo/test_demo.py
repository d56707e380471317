"""The demo and the main job, as the wheel runs them outside the checkout."""

import csv
import io
import json
import re
import subprocess
import zipfile

import pytest
import requests

from tests.support.installation import Installation
from tests.support.wheel import CHECKOUT, build_wheel, install_wheel

# Loads the application as the web server does, and follows its links as a signed-in admin.
VISIT_PAGES = """
import html, json, re, sys
from collections import Counter
import sortiment.wsgi
from django.test import Client
from django.urls import resolve

client = Client(SERVER_NAME="localhost")
client.post("/sign-in", {"username": "admin", "password": sys.argv[1]})
pages, visits, links = {}, Counter(), ["/"]
while links:
    link = links.pop()
    view = resolve(link.partition("?")[0]).view_name
    if link not in pages and visits[view] < 3:
        visits[view] += 1
        response = client.get(link, follow=True)
        text = "" if response.streaming else response.text
        pages[link] = [response.status_code, text]
        links += map(html.unescape, re.findall('<a [^>]*href="(/[^"#]*)"', text))
from access.keys import issue_platform_key
key = {"Authorization": f"Bearer {issue_platform_key()}"}
pages["lookup"] = [client.get("/api/v1/lookup?title=blender", headers=key).status_code, ""]
files = {name: getattr(module, "__file__", None) for name, module in list(sys.modules.items())}
print(json.dumps({"pages": pages, "views": list(visits), "modules": files}, default=str))
"""

# Ends when the worker has left pairs for a curator, or has failed.
AWAIT_SCORING = """
import time
from jobs.selectors import active_jobs, failed_jobs
from reviews.selectors import open_items
while not (failed_jobs() or (open_items("match").exists() and not active_jobs())):
    time.sleep(1)
print([job.error for job in failed_jobs()])
"""

NOT_SHIPPED = ("benchmarks/", "docs/", "tests/", ".")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install_wheel(wheel, tmp_path_factory.mktemp("environment"))


@pytest.fixture(scope="module")
def demo(tmp_path_factory, tiny_backbone, programs):
    """The demo, started by someone whose environment names a real installation."""
    demo = Installation(
        tmp_path_factory.mktemp("demo"),
        database_url="real",
        redis_url="real",
        command=[programs / "sortiment"],
    )
    demo.env.pop("PYTHONPATH", None)
    demo.env["SORTIMENT_PHOTO_BACKBONE"] = str(tiny_backbone)
    demo.serve("demo", "--offers", 150)
    yield demo
    demo.stop()


@pytest.fixture(scope="module")
def inside(demo):
    """The demo's own installation."""
    inside = Installation(demo.folder, command=demo.command)
    inside.env = demo.env | {"DATABASE_URL": "", "REDIS_URL": ""}
    home = demo.log.partition("stop and delete ")[2].splitlines()[0]
    inside.env |= {"SORTIMENT_HOME": home, "SORTIMENT_SYNTHETIC_SAMPLE": "true"}
    inside.env["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    return inside


@pytest.fixture(scope="module")
def visit(demo, inside, programs):
    """What a web process served, and imported, once the worker had scored the sample."""
    assert inside.cli("shell", "--no-imports", "-c", AWAIT_SCORING).stdout == "[]\n", demo.log
    command = [programs / "python", "-c", VISIT_PAGES, demo.admin_password]
    return json.loads(subprocess.check_output(command, env=inside.env, cwd=demo.folder))


def test_wheel_holds_the_product_and_nothing_else(wheel):
    tracked = subprocess.check_output(["git", "ls-files"], cwd=CHECKOUT, text=True).splitlines()
    product = {
        f"sortiment/{name}" if name.startswith(("static/", "templates/")) else name
        for name in tracked
        if "/" in name and not name.startswith(NOT_SHIPPED)
    }

    with zipfile.ZipFile(wheel) as archive:
        shipped = set(archive.namelist())

    assert product - shipped == set()
    assert [name for name in shipped if name.startswith(NOT_SHIPPED) or ".pyc" in name] == []


def test_installed_wheel_runs_its_own_code_and_serves_its_own_styles(demo, visit, programs):
    own = visit["modules"]["matcher.review.presentation"]
    assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', visit["pages"]["/"][1])

    assert own.startswith(str(programs.parent))
    assert {requests.get(demo.url + asset).status_code for asset in assets} == {200}


def test_demo_leaves_the_real_home_alone(demo):
    assert not demo.home.exists()


def test_demo_serves_its_pages_and_calls_the_sample_synthetic(visit):
    assert {"overview", "catalog", "product", "queue", "policies"} <= set(visit["views"])
    assert {"tags", "tag", "shoppers", "shopper"} <= set(visit["views"])
    assert [link for link, (status, _) in visit["pages"].items() if status != 200] == []
    assert "synthetic" in visit["pages"]["/"][1].lower()


def test_web_process_never_imports_tensorflow(visit):
    assert {"matcher.review.presentation", "matcher.lookup.scoring"} <= set(visit["modules"])
    assert not {"tensorflow", "keras"} & set(visit["modules"])


def test_second_start_prints_the_same_sign_ins(demo):
    first = demo.passwords

    assert demo.stop() == 0
    demo.serve("demo")

    assert set(first) == {"admin", "curator", "seller"}
    assert demo.passwords == first


def test_installed_command_takes_an_offer_to_its_product(demo, inside, visit):
    def export(table):
        rows = csv.DictReader(io.StringIO(inside.cli("export", table, "-o", "-").stdout))
        return {(row["seller"], row["id"]): row for row in rows}

    demo.stop()
    copies = {
        ("Newcomer", f"N{number}"): (name, offer)
        for number, (name, offer) in enumerate(list(export("offers").items())[::30])
    }
    with (demo.folder / "new.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [offer | {"seller": seller, "id": id} for (seller, id), (_, offer) in copies.items()]
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

    inside.cli("ingest", "offers", "new.csv")
    inside.cli("run", "match")

    product = {name: row["product"] for name, row in export("products").items()}
    joined = [product[copy] == product[original] for copy, (original, _) in copies.items()]
    assert sum(joined) > len(joined) / 2
    inside.cli("export", "catalog", "-o", "catalog.jsonl")
    records = [*map(json.loads, (demo.folder / "catalog.jsonl").read_text().splitlines())]
    assert any(record["family"] for record in records)
    assert {name for record in records for name in record["attributes"]} >= {"weight", "material"}
    assert not any("supplier" in record["attributes"] for record in records)
