import pytest
from django.core.exceptions import ImproperlyConfigured

from sortiment.config.storage import files_folder, secret_key, storage_settings


@pytest.mark.parametrize(
    ("place", "prefix"), [("s3://shop", ""), (" S3://shop/ ", ""), ("s3://shop/a/b.c/", "a/b.c")]
)
def test_a_bucket_may_have_a_prefix(monkeypatch, place, prefix):
    monkeypatch.setenv("SORTIMENT_STORAGE", place)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:8333")
    options = storage_settings()["OPTIONS"]
    assert (options["bucket_name"], options["location"]) == ("shop", prefix)
    assert options["endpoint_url"] == "http://127.0.0.1:8333"


@pytest.mark.parametrize("place", ["files", "s3://", "s3://key:hush@shop", "s3://shop/../other"])
def test_a_mistyped_storage_is_named_without_being_repeated(monkeypatch, tmp_path, place):
    monkeypatch.setenv("SORTIMENT_STORAGE", place)
    with pytest.raises(ImproperlyConfigured, match="SORTIMENT_STORAGE must look like") as refusal:
        files_folder(home=tmp_path)
    assert "hush" not in str(refusal.value)


def test_a_shared_folder_has_to_be_there(monkeypatch, tmp_path):
    monkeypatch.setenv("SORTIMENT_STORAGE", str(tmp_path / "share"))
    with pytest.raises(ImproperlyConfigured, match="not a folder"):
        files_folder(home=tmp_path)
    (tmp_path / "share").mkdir()
    assert files_folder(home=tmp_path) == tmp_path / "share"


def test_machines_that_share_a_storage_cannot_each_make_a_secret(monkeypatch, tmp_path):
    monkeypatch.setenv("SORTIMENT_STORAGE", "s3://shop")
    monkeypatch.delenv("SORTIMENT_SECRET_KEY", raising=False)
    with pytest.raises(ImproperlyConfigured, match="set SORTIMENT_SECRET_KEY too"):
        secret_key(home=tmp_path)
    monkeypatch.setenv("SORTIMENT_SECRET_KEY", "shared")
    assert secret_key(home=tmp_path) == "shared"
