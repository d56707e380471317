import json
import subprocess
import sys

import pytest

from tests.support.installation import Installation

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
print(json.dumps({"pages": pages, "views": list(visits), "modules": list(sys.modules)}))
"""

# Prints nothing until the worker has left pairs for a curator, or has failed.
SCORING_STATE = """
from jobs.selectors import active_jobs, failed_jobs
from reviews.selectors import open_items
if failed_jobs() or (open_items("match").exists() and not active_jobs()):
    print([job.error for job in failed_jobs()])
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory, tiny_backbone):
    """The demo, started by someone whose environment names a real installation."""
    demo = Installation(tmp_path_factory.mktemp("demo"), database_url="real", redis_url="real")
    demo.env["SORTIMENT_PHOTO_BACKBONE"] = str(tiny_backbone)
    demo.serve("demo", "--offers", 150)
    yield demo
    demo.stop()


@pytest.fixture(scope="module")
def inside(demo):
    """The demo's own installation."""
    inside = Installation(demo.folder)
    home = demo.log.partition("stop and delete ")[2].splitlines()[0]
    inside.env |= {"SORTIMENT_HOME": home, "SORTIMENT_SYNTHETIC_SAMPLE": "true"}
    inside.env["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    return inside


@pytest.fixture(scope="module")
def visit(demo, inside):
    """What a web process served, and imported, once the worker had scored the sample."""

    def errors_once_ended():
        return inside.cli("shell", "--no-imports", "-c", SCORING_STATE).stdout.strip()

    assert demo.wait_until(errors_once_ended, timeout=600, pause=5) == "[]"
    command = [sys.executable, "-c", VISIT_PAGES, demo.admin_password]
    return json.loads(subprocess.check_output(command, env=inside.env))


def test_demo_leaves_the_real_home_alone(demo):
    assert not demo.home.exists()


def test_demo_serves_its_pages_and_calls_the_sample_synthetic(visit):
    assert {"overview", "catalog", "product", "queue", "policies"} <= set(visit["views"])
    assert {"tags", "tag", "shoppers", "shopper"} <= set(visit["views"])
    assert [link for link, (status, _) in visit["pages"].items() if status != 200] == []
    assert "synthetic" in visit["pages"]["/"][1].lower()


def test_web_process_never_imports_tensorflow(visit):
    assert "matcher.presentation" in visit["modules"]
    assert not {"tensorflow", "keras"} & set(visit["modules"])


def test_second_start_prints_the_same_sign_ins(demo):
    first = demo.passwords

    assert demo.stop() == 0
    demo.serve("demo")

    assert set(first) == {"admin", "curator", "seller"}
    assert demo.passwords == first
