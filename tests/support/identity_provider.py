"""A real OpenID Connect provider on loopback: Django OAuth Toolkit, in a process of its own.

Run as a script, this file is the provider. `Provider` starts it, and manages its people.
"""

import json
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import requests

CLIENT_ID, SECRET, PASSWORD = "sortiment", "the client's secret", "at the company"
LOGIN_PAGE = (
    '<!doctype html><title>Company</title><form method="post">{% csrf_token %}{{ form }}'
    "<button>Log in</button></form>"
)


class Provider:
    def __init__(self, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([sys.executable, "-I", __file__], cwd=folder, **pipes)
        # Another host name than the product's, or the two would share their cookies.
        self.url = f"http://localhost:{int(self._process.stdout.readline())}"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.__exit__(*error)

    def _do(self, *order):
        print(json.dumps(order), file=self._process.stdin, flush=True)
        assert self._process.stdout.readline() == "done\n"

    def configure(self, settings, *, site="http://testserver"):
        """Forgets everyone, and becomes the product's provider."""
        self._do("reset", f"{site}/sign-on/done")
        settings.OIDC_ISSUER = f"{self.url}/o"
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT_ID, SECRET

    def employ(self, name, *groups):
        self._do("employ", name, groups)

    def remove(self, name):
        self._do("remove", name)

    def set_down(self, is_down):
        self._do("set_down", is_down)

    def log_in(self, address, name):
        """What the browser that was sent to `address` brings back."""
        with requests.Session() as browser:
            page = browser.get(address)
            token = browser.cookies["csrftoken"]
            form = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": token}
            onward = browser.post(page.url, form, allow_redirects=False).headers["Location"]
            back = browser.get(self.url + onward, allow_redirects=False).headers["Location"]
        return parse_qs(urlsplit(back).query)


def serve():
    import socketserver
    import threading
    from wsgiref import simple_server

    import django
    from django.conf import settings
    from jwcrypto.jwk import JWK

    global urlpatterns, Validator
    key = JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None)
    pages = [("django.template.loaders.locmem.Loader", {"registration/login.html": LOGIN_PAGE})]
    settings.configure(
        SECRET_KEY="provider",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF="__main__",
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": "provider.sqlite3",
                "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
            }
        },
        INSTALLED_APPS=[
            *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")),
            "oauth2_provider",
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {"loaders": pages},
            }
        ],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": key.decode(),
            "OAUTH2_VALIDATOR_CLASS": "__main__.Validator",
            "SCOPES": dict.fromkeys(("openid", "profile", "groups"), ""),
        },
    )
    django.setup()
    from django.contrib.auth.models import Group, User
    from django.contrib.auth.views import LoginView
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path
    from oauth2_provider.models import Application
    from oauth2_provider.oauth2_validators import OAuth2Validator

    class Validator(OAuth2Validator):
        oidc_claim_scope = OAuth2Validator.oidc_claim_scope | {"groups": "groups"}

        def get_additional_claims(self, request):
            groups = [group.name for group in request.user.groups.all()]
            return {"preferred_username": request.user.username, "groups": groups}

    class Orders:
        is_down = False

        def reset(self, back_to):
            self.is_down = False
            User.objects.all().delete()
            Application.objects.all().delete()
            Application.objects.create(
                client_id=CLIENT_ID,
                client_secret=SECRET,
                client_type="confidential",
                authorization_grant_type="authorization-code",
                algorithm="RS256",
                redirect_uris=back_to,
                skip_authorization=True,
            )

        def employ(self, name, groups):
            known = User.objects.filter(username=name).first()
            user = known or User.objects.create_user(name, password=PASSWORD)
            user.groups.set(Group.objects.get_or_create(name=each)[0] for each in groups)

        def remove(self, name):
            User.objects.get(username=name).delete()

        def set_down(self, is_down):
            self.is_down = is_down

    class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
        daemon_threads = True

    def application(environ, respond):
        if not orders.is_down:
            return site(environ, respond)
        respond("503 Service Unavailable", [])
        return []

    urlpatterns = [
        path("accounts/login/", LoginView.as_view()),
        path("o/", include("oauth2_provider.urls")),
    ]
    call_command("migrate", verbosity=0)
    orders, site = Orders(), get_wsgi_application()
    server = simple_server.make_server("127.0.0.1", 0, application, Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        getattr(orders, name)(*arguments)
        print("done", flush=True)


if __name__ == "__main__":
    serve()
