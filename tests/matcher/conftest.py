import shutil

import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.test import override_settings

from matcher.pipeline.material import Material
from sortiment.demo.sample.market import marketplace
from tests.support.matching import Market

SAMPLE_SIZE = 240


@pytest.fixture
def market(db):
    return Market()


@pytest.fixture(scope="session")
def sample():
    """Offers by an id that is unique across sellers, each with its true product."""
    made = marketplace(size=SAMPLE_SIZE)
    return {
        f"o{number}": ({**row, "id": f"o{number}"}, made.truth[row["seller"], row["id"]])
        for number, row in enumerate(made.offers)
    }


@pytest.fixture(scope="session")
def _first_run(sample, django_db_setup, django_db_blocker, once):
    """The rows and files that a first run leaves. Training is slow, so it runs once."""
    tables = [
        table
        for app in ("catalog", "modelstore", "reviews", "encoders", "matcher")
        for table in apps.get_app_config(app).get_models(include_auto_created=True)
    ]

    def train(files):
        with django_db_blocker.unblock(), override_settings(MEDIA_ROOT=files), transaction.atomic():
            # The queue's order and the districts are partly drawn by the ids.
            _restart_sequences(tables)
            Market().upload(*(row for row, _ in sample.values()))
            Market().run()
            rows = [list(table.objects.all()) for table in tables]
            transaction.set_rollback(True)
        return rows, files

    rows, files = once("trained", train)
    return dict(zip(tables, rows, strict=True)), files


@pytest.fixture
def trained(_first_run, market, settings):
    """The sample after its first run."""
    rows, files = _first_run
    shutil.copytree(files, settings.MEDIA_ROOT)
    with transaction.atomic():
        for table, saved in rows.items():
            table.objects.bulk_create(saved)
        _reset_sequences(rows)
    return market


def _restart_sequences(tables):
    _reset_sequences(tables)
    if connection.vendor == "sqlite":  # which otherwise goes on from the highest id it ever gave
        connection.cursor().execute("DELETE FROM sqlite_sequence")


def _reset_sequences(tables):
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables)):
            cursor.execute(statement)


@pytest.fixture
def every_answer_trains(monkeypatch):
    """For tests of what follows a training, which need not give as many answers as it takes."""
    monkeypatch.setattr(Material, "only_answers_since", lambda *_: None)


@pytest.fixture
def right_answers(sample):
    """A function that answers pairs as a faultless curator would."""
    return lambda pairs: [(pair, int(sample[pair[0]][1] == sample[pair[1]][1])) for pair in pairs]


@pytest.fixture
def product(trained, sample):
    """The ids, oldest first, of the largest product that the first run got right."""
    members = {}
    for name, found in trained.product_ids().items():
        members.setdefault((found, sample[name][1]), []).append(name)
    ids = sorted(max(members.values(), key=len), key=lambda name: int(name[1:]))
    assert len(ids) >= 3
    return ids
