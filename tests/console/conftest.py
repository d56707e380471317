import csv
import io

import pytest

from catalog.models import Offer
from catalog.products.membership import Cause, apply_groups
from common.progress import SILENT
from feeds.importing.offers import import_offers


@pytest.fixture
def stock(db):
    """Imports offers given as rows, and returns them. Seller and id may be left out."""

    def store(*rows):
        first = Offer.objects.count()
        rows = [{"seller": "Acme", "id": f"A{n}"} | row for n, row in enumerate(rows, first)]
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
        report = import_offers(io.BytesIO(text.getvalue().encode()), seller=None, progress=SILENT)
        assert not report.rejected
        stored = Offer.objects.select_related("product")
        return [stored.get(seller__name=row["seller"], external_id=row["id"]) for row in rows]

    return store


@pytest.fixture
def group():
    def regroup(*groups):
        ids = [[offer.pk for offer in offers] for offers in groups]
        apply_groups(groups=ids, cause=Cause("run", "test"))

    return regroup


@pytest.fixture
def as_curator(client, curator):
    client.force_login(curator)
    return client


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client
