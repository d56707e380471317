import io
import json
import logging

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from access.keys import issue_key
from catalog.sellers import get_or_create_seller
from jobs import registry
from jobs.runner import run_next
from jobs.services import request_job
from jobs.tracing import traced
from sortiment.config.logs import JsonFormatter, TextFormatter


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO)
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(JsonFormatter())
    logging.getLogger().addHandler(handler)
    yield handler
    logging.getLogger().removeHandler(handler)


def lines(log):
    return [json.loads(line) for line in log.stream.getvalue().splitlines()]


def break_down(*, progress):
    raise ValueError("It broke.")


def test_request_id_follows_each_upload_into_the_job_that_they_share(db, client, log):
    key = issue_key(seller_id=get_or_create_seller("acme").pk)
    uploads = {}
    for name in ("first", "second"):
        file = SimpleUploadedFile("offers.csv", f"id,title\n{name},Kettle\n".encode())
        headers = {"Authorization": f"Bearer {key}", "X-Request-ID": name}
        response = client.post("/api/v1/uploads", {"file": file}, headers=headers)
        uploads[response["X-Request-ID"]] = response.json()["id"]

    run_next(kind="uploads")

    answered = [line for line in lines(log) if "route" in line]
    assert [(line["request_id"], line["status"]) for line in answered] == [
        ("first", 202),
        ("second", 202),
    ]
    imported = [line for line in lines(log) if "upload_id" in line]
    assert {line["request_id"]: line["upload_id"] for line in imported} == uploads
    assert len({line["job_id"] for line in imported}) == 1
    assert key not in log.stream.getvalue()


def test_failure_of_a_job_names_the_job_and_the_request(db, log, monkeypatch):
    kind = registry.JobKind("toy", f"{__name__}.break_down", "Toy", "cpu", None)
    monkeypatch.setitem(registry.KINDS, "toy", kind)
    with traced(request_id="abc"):
        job = request_job(kind="toy")

    run_next(kind="toy")

    (failure,) = [line for line in lines(log) if line["level"] == "ERROR"]
    assert (failure["job_id"], failure["request_id"]) == (job.pk, "abc")
    assert "It broke." in failure["exception"]


@pytest.mark.parametrize("given", ["", "two words", "x" * 65])
def test_unusable_request_id_is_replaced_and_no_path_is_logged(db, client, log, given):
    response = client.get("/products/P-PRIVATE?q=private", headers={"X-Request-ID": given})

    (line,) = lines(log)
    assert line["request_id"] == response["X-Request-ID"] != given
    assert "private" not in log.stream.getvalue().lower()


@pytest.mark.parametrize("formatter", [JsonFormatter, TextFormatter])
def test_no_secret_reaches_a_message_or_a_traceback(log, formatter, monkeypatch, settings):
    log.setFormatter(formatter())
    monkeypatch.setenv("SORTIMENT_METRICS_TOKEN", "hush-of-the-metrics")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hush-of-the-bucket")
    monkeypatch.setenv("DATABASE_URL", "postgres://ann:hush%2Fof-the-db@db/x")
    settings.SECRET_KEY = "hush-of-the-sessions"
    told = (
        "redis://:hush@cache:6379/0 https://cdn.example/a.jpg?signature=hush Bearer hush "
        "srt_hush0123456789abcdef whsec_hush0123456789abcdef password=hush hush/of-the-db "
        "hush-of-the-metrics hush-of-the-bucket hush-of-the-sessions"
    )

    logging.getLogger("any").error("Met %s", told, exc_info=ValueError(told))

    assert "hush" not in log.stream.getvalue()
    assert log.stream.getvalue().count("@cache:6379/0 https://cdn.example/a.jpg?") == 2
