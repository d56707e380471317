import pytest


@pytest.mark.parametrize("path", ["/sign-in", "/", "/catalog", "/policies", "/no-such-page"])
@pytest.mark.parametrize("synthetic", [True, False])
def test_sample_is_labelled_on_every_page(client, curator, settings, path, synthetic):
    settings.SYNTHETIC_SAMPLE = synthetic
    if path != "/sign-in":
        client.force_login(curator)

    assert ("Synthetic sample" in client.get(path).text) is synthetic
