import os
import select
import signal
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from jobs.registry import KINDS

UPLOAD_WITHOUT_A_MESSAGE = """
from unittest.mock import patch
from django.core.files.base import ContentFile
from catalog.models import Seller
from feeds.uploads.services import receive_upload

with patch("jobs.broker.app.send_task"):
    file = ContentFile(b"id,title\\n1,Blue kettle\\n", name="offers.csv")
    receive_upload(seller_id=Seller.objects.get().pk, file=file)
"""


def sign_in(installation, name, password):
    session = requests.Session()
    url = f"{installation.url}/sign-in"
    session.get(url)
    token = session.cookies["csrftoken"]
    form = {"username": name, "password": password, "csrfmiddlewaretoken": token}
    return session.post(url, form)


def test_first_serve_makes_an_admin_and_later_ones_keep_the_password_to_themselves(installation):
    password = installation.admin_password
    assert sign_in(installation, "admin", password).url == f"{installation.url}/"
    assert requests.get(f"{installation.url}/static/django_htmx/django-htmx.js").ok
    assert "URLconf" not in requests.get(f"{installation.url}/no-such-page").text
    busy = installation.cli("serve", "--port", installation.port, status=1)
    assert f"port {installation.port}" in busy.stderr

    assert installation.stop() == 0
    assert "Traceback" not in installation.log
    installation.serve()

    assert password not in installation.log
    assert sign_in(installation, "admin", password).url == f"{installation.url}/"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_no_process_outlives_serve(empty_installation, how):
    # Every process inherits the pipe as its standard error, so it ends when the last one has.
    reading, writing = os.pipe()
    empty_installation.serve(stderr=writing)
    os.close(writing)

    empty_installation.stop(how)

    with os.fdopen(reading, "rb", buffering=0) as errors:
        while True:
            assert select.select([errors], [], [], 60)[0], "A process is still running."
            if not errors.read(4096):
                break


@pytest.mark.journey
def test_worker_finds_an_upload_whose_message_was_never_sent(empty_installation):
    installation = empty_installation
    installation.cli("key", "acme")
    installation.cli("shell", "-c", UPLOAD_WITHOUT_A_MESSAGE)

    installation.serve()

    installation.wait_until(
        lambda: installation.cli("seller", "list").stdout.split()[-3:] == ["acme", "partner", "1"]
    )


def children(parent):
    """Oldest first."""
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"PPid:\t{parent}\n" in status.read_text():
                found.append(int(status.parent.name))
    return sorted(found)


@pytest.mark.skipif(not Path("/proc").exists(), reason="Finds processes in /proc.")
def test_serve_ends_and_says_so_when_the_scheduler_dies(installation):
    worker, _ = children(installation.server.pid)
    # It starts after the four nodes.
    [scheduler] = installation.wait_until(lambda: children(worker)[4:])

    os.kill(scheduler, signal.SIGKILL)

    assert installation.server.wait(60) == 1
    assert "The worker stopped unexpectedly" in installation.log


def test_every_kind_of_job_has_a_task_of_its_own():
    assert len({kind.task for kind in KINDS.values()}) == len(KINDS)
