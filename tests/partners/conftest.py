import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from access.keys import issue_key
from catalog.sellers import get_or_create_seller


class Partner(Client):
    def __init__(self, name):
        key = issue_key(seller_id=get_or_create_seller(name).pk)
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {key}"})

    def upload(self, text, name="offers.csv"):
        return self.post("/api/v1/uploads", {"file": SimpleUploadedFile(name, text.encode())})


@pytest.fixture
def partner(db):
    return Partner("partner")


@pytest.fixture
def rival(db):
    return Partner("rival")


@pytest.fixture
def import_waiting(db):
    """A function that runs the uploads' job as a worker would, and no other job."""
    from jobs.runner import run_next

    return lambda: run_next(kind="uploads")
