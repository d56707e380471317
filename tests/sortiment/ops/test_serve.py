import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest
import requests

from common.waits import PLACES
from jobs.registry import KINDS
from sortiment.ops.serving.supervisor import _answers
from tests.support.installation import wait_until

UPLOAD_WITHOUT_A_MESSAGE = """
from unittest.mock import patch
from django.core.files.base import ContentFile
from catalog.models import Seller
from feeds.uploads.services import receive_upload

with patch("jobs.broker.app.send_task"):
    file = ContentFile(b"id,title\\n1,Blue kettle\\n", name="offers.csv")
    receive_upload(seller_id=Seller.objects.get().pk, file=file)
"""

STALLED_IMPORT = """
import sys
from feeds.importing.storing import import_transaction

with import_transaction():
    print("stalled", flush=True)
    sys.stdin.read()
"""
# No scheduler and no sweep: nothing but the delayed message can start the job.
DELAYED_JOB = """
import os
from celery import signals
from sortiment.celery import app
from jobs.broker import waiting_messages
from jobs.registry import register_job
from jobs.services import request_job
from sortiment.ops.serving import scaling, worker

def load_models(progress):
    for second in range(60):
        app.send_task("jobs.tidy", queue="runs", countdown=second)
    with open("pid", "w") as file:
        file.write(str(os.getpid()))

register_job("toy", "__main__.load_models", "Toy", queue="gpu")
waiting_messages()
signals.worker_ready.connect(lambda **_: request_job(kind="toy", delay_seconds=1), weak=False)
scaling.KEEP_WARM_SECONDS = 1
worker._run_node("runs", {"name": "test"}, 0)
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
        lambda: installation.cli("seller", "list").stdout.split()[-3:] == ["acme", "partner", "1"],
        pause=3,
    )


@pytest.mark.journey
def test_reads_go_on_however_many_writers_wait_behind_a_stalled_import(empty_installation):
    installation, writers = empty_installation, 3 * PLACES
    seller, storefront = (
        {"Authorization": f"Bearer {installation.cli('key', owner).stdout.strip()}"}
        for owner in ("acme", "--storefront")
    )
    installation.serve("web")
    api = f"{installation.url}/api/v1"
    reads = {
        f"{installation.url}/health": {},
        f"{api}/catalog": storefront,
        f"{api}/offers": seller,
    }
    assert all(requests.get(url, headers=key).ok for url, key in reads.items())

    def put(number):
        return requests.put(f"{api}/offers/{number}", json={"title": "Bell"}, headers=seller)

    stalling = installation.start("shell", "-c", STALLED_IMPORT, stdin=subprocess.PIPE)
    with ThreadPoolExecutor(writers) as pool, stalling:
        assert "stalled\n" in stalling.stdout
        puts = [pool.submit(put, number) for number in range(writers)]
        refused = [each.result() for each in islice(as_completed(puts), writers - PLACES)]

        assert all(requests.get(url, headers=key).ok for url, key in reads.items())
        assert sum(not each.done() for each in puts) == PLACES

    assert {(each.status_code, each.headers["Retry-After"]) for each in refused} == {(503, "30")}
    assert sum(each.result().status_code == 201 for each in puts) == PLACES
    # Without a stall, as many take their turns.
    with ThreadPoolExecutor(writers) as pool:
        assert all(each.ok for each in pool.map(put, range(writers)))
    assert "Traceback" not in installation.log


@pytest.mark.journey
def test_a_delayed_job_gets_a_process_which_ends_although_the_timetable_goes_on(empty_installation):
    installation, noted = empty_installation, empty_installation.folder / "pid"
    installation.command = [sys.executable, "-c"]
    installation.env["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    with installation.start(DELAYED_JOB, stderr=None) as node:
        try:
            process = int(wait_until(lambda: noted.exists() and noted.read_text()))
            with pytest.raises(ProcessLookupError):
                wait_until(lambda: os.kill(process, 0), timeout=50)
            assert node.poll() is None
        finally:
            node.terminate()


def children(parent):
    """Oldest first."""
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"PPid:\t{parent}\n" in status.read_text():
                found.append(int(status.parent.name))
    return sorted(found)


@pytest.mark.skipif(not Path("/proc").exists(), reason="Finds processes in /proc.")
def test_serve_starts_again_what_dies_and_gives_up_when_that_does_not_help(installation):
    serve = installation.server.pid
    worker, web = children(serve)
    # It starts after the four nodes.
    [scheduler] = installation.wait_until(lambda: children(worker)[4:])

    os.kill(scheduler, signal.SIGKILL)
    os.kill(web, signal.SIGKILL)

    installation.wait_until(lambda: len(set(children(serve)) - {worker, web}) == 2)
    assert "The worker stopped unexpectedly (status 1). Starting it again." in installation.log
    installation.wait_until(lambda: _answers("127.0.0.1", installation.port))
    installation.wait_until(lambda: any(children(each)[4:] for each in children(serve)))

    def kill_again():
        for child in children(serve):
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
        return installation.server.poll()

    assert installation.wait_until(kill_again) == 1
    assert "5 times in a minute" in installation.log


def test_a_header_with_underscores_does_not_pass_for_the_proxys(empty_installation):
    installation = empty_installation
    installation.env["SORTIMENT_PUBLIC_URL"] = "http://catalog.example"
    installation.serve("web")
    browser, page = requests.Session(), f"{installation.url}/sign-in"
    token = browser.get(page).cookies["csrftoken"]

    def guess(number):
        form = {"username": "ana", "password": "wrong", "csrfmiddlewaretoken": token}
        headers = {"X-Forwarded-For": "203.0.113.9", "X_Forwarded_For": f"198.51.100.{number}"}
        return browser.post(page, form, headers=headers).status_code

    assert [guess(number) for number in range(6)][-2:] == [429, 429]
    assert browser.get(page, params={"viewed": "x" * 30_000}).ok


def test_every_kind_of_job_has_a_task_of_its_own():
    assert len({kind.task for kind in KINDS.values()}) == len(KINDS)
