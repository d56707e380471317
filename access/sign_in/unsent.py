"""A form that arrived without a valid sign-in. It travels in the page until it is sent again.

It is stored only on the way through single sign-on, because anyone can post a form.
"""

from dataclasses import asdict, dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.core import signing
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

FIELD = "unsent"
TOKEN = "csrfmiddlewaretoken"


@dataclass(frozen=True)
class Unsent:
    url: str
    # The page that it was filled in on.
    page: str
    fields: list[tuple[str, str]]
    # With each file's name. A page cannot hold the file itself.
    files: list[tuple[str, str]]

    @classmethod
    def of(cls, request: HttpRequest) -> "Unsent | None":
        """The posted form. None if it has a password, which no page may show."""
        if any("password" in name for name in request.POST):
            return None
        fields = [(name, text) for name, texts in request.POST.lists() for text in texts]
        return cls(
            within_site(request.get_full_path()),
            page_before(request),
            [field for field in fields if field[0] != TOKEN],
            [(name, str(file)) for name, file in request.FILES.items()],
        )

    @classmethod
    def carried_by(cls, request: HttpRequest) -> "Unsent | None":
        """The one in a posted sign-in form."""
        return cls.unpack(request.POST.get(FIELD, ""))

    @classmethod
    def unpack(cls, packed: str) -> "Unsent | None":
        try:
            return cls(**signing.loads(packed, salt=FIELD))
        except signing.BadSignature:
            return None

    @property
    def packed(self) -> str:
        return signing.dumps(asdict(self), salt=FIELD, compress=True)


def page_before(request: HttpRequest) -> str:
    referer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referer, allowed_hosts={request.get_host()}):
        return "/"
    return within_site(urlsplit(referer)._replace(scheme="", netloc="").geturl())


def is_by_script(request: HttpRequest) -> bool:
    mode = request.headers.get("Sec-Fetch-Mode", "navigate")
    # Browsers send that header over HTTPS and to this machine only.
    wants_data = request.headers.get("Accept") == "application/json"
    return "HX-Request" in request.headers or mode != "navigate" or wants_data


def comes_from_our_page(request: HttpRequest) -> bool:
    """Browsers name the origin of every form, and no other site can choose what they say."""
    own = f"{request.scheme}://{request.get_host()}"
    return request.headers.get("Origin") in (own, *settings.CSRF_TRUSTED_ORIGINS)


def within_site(path: str) -> str:
    is_ours = path.startswith("/") and url_has_allowed_host_and_scheme(path, allowed_hosts=None)
    return path if is_ours else "/"
