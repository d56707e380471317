from django.db import OperationalError, connection


def test_health_is_public_and_takes_one_query(client, db, django_assert_num_queries):
    with django_assert_num_queries(1):
        response = client.get("/health")

    assert (response.status_code, response.json()) == (200, {"status": "ok"})


def test_failing_database_gives_503_and_no_details(client, db):
    def fail(*_):
        raise OperationalError("a secret")

    with connection.execute_wrapper(fail):
        response = client.get("/health")

    assert (response.status_code, response.json()) == (503, {"status": "unavailable"})
