import sys

import pytest
from django.db import transaction

from common.progress import TerminalProgress
from jobs import recording
from jobs.models import Job
from jobs.recording import RecordedProgress


def test_terminal_gets_a_bar_that_never_passes_its_end(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    progress = TerminalProgress()

    progress.stage("Scoring", 1000)
    progress.advance(1500)
    progress.close()

    shown = capsys.readouterr()
    assert "Scoring: 100%" in shown.err
    assert "1,000/1,000" in shown.err
    assert shown.out == ""


def test_log_file_gets_plain_lines(capsys):
    progress = TerminalProgress()

    progress.stage("Scoring", 1000)
    progress.advance(10)
    progress.note("Done.")

    assert capsys.readouterr().err == "Scoring (1,000)\nDone.\n"


@pytest.mark.django_db(transaction=True)
def test_steps_do_not_cost_a_query_each(django_assert_num_queries, monkeypatch):
    monkeypatch.setattr(recording, "SAVE_EVERY_SECONDS", 3600)
    progress = RecordedProgress(Job.objects.create(kind="match"))

    with django_assert_num_queries(2):
        progress.stage("Scoring", 400)
        for _ in range(100):
            progress.advance()
        progress.note("A quarter.")

    job = Job.objects.get()
    assert (job.stage, job.percent, job.note) == ("Scoring", 25, "A quarter.")


@pytest.mark.concurrency
@pytest.mark.django_db(transaction=True)
def test_progress_made_in_a_transaction_is_saved_after_it(monkeypatch):
    monkeypatch.setattr(recording, "SAVE_EVERY_SECONDS", 0)
    progress = RecordedProgress(Job.objects.create(kind="match"))

    with transaction.atomic():
        progress.stage("Storing", 10)
        progress.advance(4)
    progress.advance()

    assert Job.objects.values_list("stage", "done").get() == ("Storing", 5)
