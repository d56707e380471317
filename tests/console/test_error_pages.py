from django.test import Client


def test_server_error_shows_a_page_and_no_traceback(as_curator, monkeypatch):
    monkeypatch.setattr("console.overview.census.catalog_metrics", lambda: 1 / 0)
    as_curator.raise_request_exception = False

    response = as_curator.get("/")

    assert response.status_code == 500
    assert "Something went wrong" in response.text
    assert "ZeroDivisionError" not in response.text


def test_form_without_its_token_is_explained(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin)

    response = client.post("/policies", {"merge_at": "0.1"})

    assert response.status_code == 403
    assert "That form has expired" in response.text
