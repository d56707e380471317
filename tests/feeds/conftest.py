from tests.catalog.conftest import ingest, ingest_groups, offers, product_ids  # noqa: F401
