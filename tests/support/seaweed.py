"""A real S3 server on loopback: SeaweedFS, with made-up keys."""

import json
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from django.core.files.base import ContentFile

from tests.support.installation import wait_until

WHERE_CI_PUTS_IT = Path(__file__).parents[2] / ".venv/seaweedfs/bin"
BUCKET = "sortiment"
KEYS = {"access_key": "made-up-key", "secret_key": "made-up-secret"}


@contextmanager
def s3_server(folder):
    """The address of a server that has the bucket."""
    weed = shutil.which("weed") or shutil.which("weed", path=WHERE_CI_PUTS_IT)
    if not weed:
        pytest.skip("Needs SeaweedFS: `weed` on the PATH.")
    credentials = {"accessKey": KEYS["access_key"], "secretKey": KEYS["secret_key"]}
    identity = {"name": "tests", "credentials": [credentials], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = _free_ports([f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")])
    command = [
        *(weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64"),
        *("-volume.max=100", "-s3", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"),
        *(f"-{part}.localSocket={part}.sock" for part in ("filer", "s3")),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    log = folder / "log"
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"

    def is_listening():
        assert server.poll() is None, log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", ports["s3.port"])):
            return True

    try:
        wait_until(is_listening, explain=log.read_text)
        storage = bucket_storage(endpoint, location="first")
        storage.bucket.create()
        wait_until(lambda: _takes_a_file(storage), explain=log.read_text)
        yield endpoint
    finally:
        server.kill()
        server.wait()
        for part in parts:
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(True)


def bucket_options(endpoint, **options):
    return {"bucket_name": BUCKET, "endpoint_url": endpoint, **KEYS, **options}


def bucket_storage(endpoint, **options):
    from sortiment.config.buckets import BucketStorage

    return BucketStorage(**bucket_options(endpoint, **options))


def _takes_a_file(storage):
    with suppress(OSError):
        return storage.save("file", ContentFile(b"content"))


def _free_ports(names):
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
        return {name: each.getsockname()[1] for name, each in zip(names, listeners, strict=True)}
