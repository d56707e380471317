import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.urls import URLResolver, get_resolver, reverse

from access.services import add_user, create_first_admin, disable_user, reset_password
from access.signed_in import admin_required

pytestmark = pytest.mark.django_db

PASSWORD = "a long and odd phrase"


@pytest.fixture
def user():
    return add_user(username="reviewer", role="curator", password=PASSWORD)


def sign_in(client, password=PASSWORD, **fields):
    return client.post(reverse("sign-in"), {"username": "reviewer", "password": password, **fields})


def is_signed_in(client):
    return client.get(reverse("change-password")).status_code == 200


def routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.callback


def test_only_sign_in_monitoring_and_the_api_are_open_without_a_session():
    open_routes = {
        route
        for route, view in routes(get_resolver().url_patterns)
        if not getattr(view, "login_required", True)
    }

    pages = {route for route in open_routes if "api/" not in route}
    # The metrics have a token of their own.
    assert pages - {"sign-on", "sign-on/done"} == {
        "sign-in",
        "preferences",
        "health",
        "ready",
        "metrics",
    }


def test_visitor_is_sent_to_sign_in_and_then_back(client, user):
    page = reverse("change-password")

    assert client.get(page).url == f"{reverse('sign-in')}?next={page}"
    assert sign_in(client, next=page).url == page


def test_sign_in_never_leads_to_another_site(client, user):
    assert sign_in(client, next="https://elsewhere.example/").url == "/"


@pytest.mark.parametrize("headers", [{"HX-Request": "true"}, {"Sec-Fetch-Mode": "cors"}])
def test_script_without_a_session_gets_401_not_a_page(client, headers):
    assert client.post(reverse("change-password"), headers=headers).status_code == 401


def test_signing_out_takes_a_post(client, user):
    sign_in(client)

    assert client.get(reverse("sign-out")).status_code == 405
    assert is_signed_in(client)
    client.post(reverse("sign-out"))
    assert not is_signed_in(client)


def test_guessing_locks_the_account_until_its_password_is_reset(client, user, settings):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in(client, "wrong")

    locked = sign_in(client)
    assert locked.status_code == 429
    assert "Try again in 15 minutes" in locked.text
    assert not is_signed_in(client)

    reset_password(user=user, password=PASSWORD)
    sign_in(client)
    assert is_signed_in(client)


@pytest.mark.parametrize("username", ["x" * 5000, "nul\0byte", ""], ids=["long", "nul", "empty"])
def test_odd_user_name_is_only_a_failed_sign_in(client, username):
    assert sign_in(client, username=username).status_code == 200


def test_user_changes_their_own_password(client, user):
    sign_in(client)
    new = "another odd phrase"

    client.post(
        reverse("change-password"),
        {"old_password": PASSWORD, "new_password1": new, "new_password2": new},
    )

    user.refresh_from_db()
    assert user.check_password(new)
    assert is_signed_in(client)


def test_disabled_user_is_signed_out_and_stays_out(client, user):
    sign_in(client)

    disable_user(user=user)

    assert not is_signed_in(client)
    sign_in(client)
    assert not is_signed_in(client)


@pytest.mark.parametrize(
    ("username", "password", "cause"),
    [("Reviewer", PASSWORD, "already"), ("a b", PASSWORD, "valid"), ("new", "short", "short")],
)
def test_unfit_account_is_refused(user, username, password, cause):
    with pytest.raises(ValidationError, match=cause):
        add_user(username=username, role="curator", password=password)


def test_first_admin_is_made_once(django_user_model):
    name, password = create_first_admin()

    assert create_first_admin() is None
    admin = django_user_model.objects.get(username=name)
    assert admin.is_admin
    assert admin.check_password(password)


def test_admin_pages_turn_curators_away(rf, curator, admin):
    view = admin_required(lambda request: HttpResponse("policies"))
    request = rf.get("/")

    request.user = admin
    assert view(request).text == "policies"
    request.user = curator
    with pytest.raises(PermissionDenied):
        view(request)


def test_pages_allow_no_inline_or_foreign_code(client):
    policy = client.get(reverse("sign-in")).headers["Content-Security-Policy"]

    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
