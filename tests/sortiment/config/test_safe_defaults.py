import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import trustme
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from sortiment.config.connections import database_settings
from tests.support.installation import Installation, free_port, wait_until
from tests.support.wheel import CHECKOUT

TRY_REDIS = """
from sortiment.celery import app
from access.api.counting import _SharedCounters
from django.conf import settings
from jobs.broker import waiting_messages

counters = _SharedCounters(settings.COUNTERS_URL)._redis
for use in waiting_messages, app.backend.client.ping, counters.ping:
    try:
        print(bool(use()))
    except Exception as error:
        print("refused" if "CERTIFICATE_VERIFY_FAILED" in str(error) else error)
"""


@pytest.fixture(scope="module")
def secure_redis(tmp_path_factory):
    """Its port, and the file of the authority that signed its certificate for localhost."""
    if not shutil.which("redis-server"):
        pytest.skip("Needs redis-server.")
    folder, authority, port = tmp_path_factory.mktemp("redis"), trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := folder / "authority.pem")
    own = folder / "redis.pem"
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(own)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --logfile log"
    keys = ["--tls-cert-file", own, "--tls-key-file", own]
    with subprocess.Popen(["redis-server", *options.split(), *keys], cwd=folder) as server:
        wait_until(lambda: (folder / "log").exists() and "Ready" in (folder / "log").read_text())
        yield port, trusted
        server.kill()


@pytest.mark.parametrize(
    ("address", "is_trusted", "outcome"),
    [
        ("localhost:{port}/0", True, "True"),
        ("localhost:{port}/0?ssl_ca_certs={authority}", False, "True"),
        ("localhost:{port}/0", False, "refused"),
        ("127.0.0.1:{port}/0", True, "refused"),
    ],
)
def test_redis_over_tls_has_to_prove_its_name(secure_redis, tmp_path, address, is_trusted, outcome):
    port, authority = secure_redis
    url = "rediss://" + address.format(port=port, authority=authority)
    installation = Installation(tmp_path, redis_url=url, command=[sys.executable, "-c"])
    installation.env["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    if is_trusted:
        installation.env["SSL_CERT_FILE"] = str(authority)

    assert installation.cli(TRY_REDIS).stdout.splitlines() == [outcome] * 3


def test_sqlite_waits_for_the_disk_at_every_commit(tmp_path):
    database = database_settings("", home=tmp_path)

    with closing(sqlite3.connect(database["NAME"])) as connection:
        connection.executescript(database["OPTIONS"]["init_command"])

        assert connection.execute("PRAGMA synchronous").fetchone() == (2,)


def test_a_stored_file_and_its_folders_are_on_the_disk_when_it_is_saved(monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))

    file = Path(default_storage.path(default_storage.save("uploads/a/b.csv", ContentFile(b"id"))))

    assert synced == {each.stat().st_ino for each in (file, *file.parents[:3])}


def test_make_passes_over_a_python_that_does_not_fit_or_names_those_that_do(tmp_path):
    shutil.copy(CHECKOUT / "Makefile", tmp_path)
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 1")
    (tmp_path / "python3").chmod(0o700)

    def make(*options):
        command = [shutil.which("make"), *options, ".venv/bin/uv"]
        environment = {"PATH": str(tmp_path)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        return (done.stdout + done.stderr).decode()

    assert "Python 3.11 to 3.14 is needed" in make()
    (tmp_path / "python3.12").symlink_to(sys.executable)
    assert "python3.12 -m venv" in make("--dry-run")
