"""Every setting that comes from the environment. `make reference` lists them in the manual."""

import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_network
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured


@dataclass(frozen=True)
class Setting:
    name: str
    help: str
    default: str = ""
    is_valid: Callable[[str], object] = bool
    like: str = ""
    # No message repeats a value that may hold a password.
    is_secret: bool = False

    def read(self) -> str:
        """Checked at the start, so that a slip is named and not met later."""
        text = os.environ.get(self.name, "").strip()
        with suppress(KeyError, OSError, ValueError):
            if not text or self.is_valid(text):
                return text or self.default
        given = "" if self.is_secret else f", not {text!r}"
        raise ImproperlyConfigured(f"{self.name} must look like {self.like}{given}.")


def hosts(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def grants(text: str) -> list[tuple[str, str, str]]:
    """Each rule's group, role and department. A directory's group may have `=` in its name."""
    rule = re.compile(r"(.+?)\s*=\s*(admin$|curator)(?:\s*:\s*(.+))?", re.IGNORECASE)
    found = [rule.fullmatch(each.strip()) for each in text.split(";") if each.strip()]
    if not all(found):
        raise ValueError(text)
    return [(each[1], each[2].lower(), each[3] or "") for each in found if each]


def _private_hosts(name: str, help: str) -> Setting:
    host_name = re.compile(r"([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")
    return Setting(
        name,
        help,
        is_valid=lambda text: all(host_name.fullmatch(x) or ip_network(x) for x in hosts(text)),
        like="images.internal,10.2.0.0/16",
    )


def _rate(name: str, help: str, *, default: str) -> Setting:
    rate = re.compile(r"[1-9][0-9]*/(second|minute|hour|day)")
    return Setting(name, help, default, is_valid=rate.fullmatch, like="600/minute")


HOME = Setting(
    "SORTIMENT_HOME",
    "The folder for the database and files. Unless set, your data folder: on Linux, "
    "`~/.local/share/sortiment`.",
)
DATABASE_URL = Setting(
    "DATABASE_URL",
    "Selects PostgreSQL in place of SQLite: `postgres://USER:PASSWORD@HOST:5432/NAME`.",
)
REDIS_URL = Setting(
    "REDIS_URL", "Selects Redis for the workers' messages: `redis://HOST:6379/0`, or `rediss://`."
)
STORAGE = Setting(
    "SORTIMENT_STORAGE",
    "Where photos, models and uploads are kept, if not in the home: a shared folder's whole path, "
    "or `s3://BUCKET/PREFIX`.",
)
S3_ENDPOINT = Setting(
    "AWS_ENDPOINT_URL",
    "The address of an S3 server other than Amazon's.",
    is_valid=re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?(/[\w./-]*)?").fullmatch,
    like="https://HOST:8333",
    is_secret=True,
)
S3_REGION = Setting("AWS_REGION", "The bucket's region.")
SECRET_KEY = Setting(
    "SORTIMENT_SECRET_KEY",
    "Signs sessions. Unless set, one is made and kept in the home. With `SORTIMENT_STORAGE` it is "
    "required, and the same on every machine.",
)
PUBLIC_URL = Setting(
    "SORTIMENT_PUBLIC_URL",
    "The address of your reverse proxy, such as `https://catalog.example.com`.",
    is_valid=re.compile(r"https?://[\w.-]+(:[0-9]+)?/?").fullmatch,
    like="https://shop.example",
)
TIME_ZONE = Setting(
    "SORTIMENT_TIME_ZONE",
    "For the times shown, and for those in files that name no zone. Such as `America/Sao_Paulo`.",
    default="UTC",
    is_valid=ZoneInfo,
    like="America/Sao_Paulo",
)
COUNTRY = Setting(
    "SORTIMENT_COUNTRY",
    "Where the shoppers are, such as `BR`. It chooses among a feed's shipping rates and ONIX "
    "prices.",
    is_valid=re.compile("[A-Za-z]{2}").fullmatch,
    like="BR",
)
API_RATE = _rate(
    "SORTIMENT_API_RATE",
    "Requests that a seller may make with all its keys, per `second`, `minute`, `hour` or `day`.",
    default="1200/minute",
)
STOREFRONT_RATE = _rate(
    "SORTIMENT_STOREFRONT_RATE", "The same for each storefront key.", default="60000/minute"
)
PLATFORM_RATE = _rate(
    "SORTIMENT_PLATFORM_RATE", "The same for each platform key.", default="12000/minute"
)
PRIVATE_HOSTS = _private_hosts(
    "SORTIMENT_PRIVATE_HOSTS",
    "Names, addresses or networks, separated by commas, from which photos are fetched although "
    "they are private.",
)
WEBHOOK_PRIVATE_HOSTS = _private_hosts(
    "SORTIMENT_WEBHOOK_PRIVATE_HOSTS", "The same for the addresses of sellers' webhooks."
)
FEED_PRIVATE_HOSTS = _private_hosts(
    "SORTIMENT_FEED_PRIVATE_HOSTS",
    "The same for the addresses of feeds. Any seller can then read files from these hosts.",
)
PHOTO_BACKBONE = Setting(
    "SORTIMENT_PHOTO_BACKBONE",
    "The pretrained network for photos: a model on huggingface.co that keras-hub reads, as "
    "`NAME@REVISION`, a local folder with one, or `InceptionResNetV2`.",
    default="timm/efficientnet_b0.ra_in1k@1b5383e5f79cc0f7fc067e372f8f26a5fa73f26a",
)
SENTENCE_ENCODER = Setting(
    "SORTIMENT_SENTENCE_ENCODER",
    "The pretrained network that reads what titles mean, for finding anomalies: a BERT model on "
    "huggingface.co as `NAME@REVISION`, a local folder with one, or `none`.",
    default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
PHOTO_TRAINING_BUDGET = Setting(
    "SORTIMENT_PHOTO_TRAINING_BUDGET",
    "How many photos that network is fine-tuned on, from 10. "
    "Default: 160 on a CPU, and 2,560 on a GPU.",
    is_valid=lambda text: int(text) >= 10,
    like="2000, and at least 10",
)
LOG_LEVEL = Setting(
    "SORTIMENT_LOG_LEVEL",
    "`INFO` adds every request and job to the logs.",
    default="WARNING",
    is_valid=lambda text: text.upper() in logging.getLevelNamesMapping(),
    like="INFO",
)
LOG_FORMAT = Setting(
    "SORTIMENT_LOG_FORMAT",
    "`text`, or `json` for one object a line.",
    default="text",
    is_valid=lambda text: text.lower() in ("text", "json"),
    like="text or json",
)
METRICS_TOKEN = Setting(
    "SORTIMENT_METRICS_TOKEN",
    "Turns `/metrics` on, for those who send this token of 16 or more characters.",
    is_valid=re.compile(r"[!-~]{16,}").fullmatch,
    like="16 or more letters, digits or signs, without spaces",
    is_secret=True,
)
OIDC_ISSUER = Setting(
    "SORTIMENT_OIDC_ISSUER",
    "Turns single sign-on on: the issuer's address, as your OpenID Connect provider gives it.",
    is_valid=re.compile(
        r"(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d+)?(/\S*)?"
    ).fullmatch,
    like="https://login.example.com/realms/staff",
)
OIDC_CLIENT_ID = Setting("SORTIMENT_OIDC_CLIENT_ID", "Sortiment's id at that provider.")
OIDC_CLIENT_SECRET = Setting("SORTIMENT_OIDC_CLIENT_SECRET", "Its secret there.")
OIDC_GROUPS = Setting(
    "SORTIMENT_OIDC_GROUPS",
    "What the provider's groups give, separated by semicolons: `GROUP=admin`, `GROUP=curator` or "
    "`GROUP=curator:DEPARTMENT`. Whoever is in none of them is kept out.",
    is_valid=grants,
    like="catalog-admins=admin; book-team=curator:Books > Fiction",
)
OIDC_GROUPS_CLAIM = Setting(
    "SORTIMENT_OIDC_GROUPS_CLAIM",
    "The claim that lists a person's groups. A dot leads into a claim: `realm_access.roles`.",
    default="groups",
)
OIDC_SCOPES = Setting(
    "SORTIMENT_OIDC_SCOPES",
    "What to ask the provider for, beside `openid`. Default: those of `profile email groups "
    "offline_access` that it offers.",
)
STAFF_PASSWORDS = Setting(
    "SORTIMENT_STAFF_PASSWORDS",
    "`off` leaves curators and admins only single sign-on. Sellers keep their passwords.",
    default="on",
    is_valid=lambda text: text.lower() in ("on", "off"),
    like="on or off",
)
SECOND_FACTOR = Setting(
    "SORTIMENT_SECOND_FACTOR",
    "Who must have a second factor beside their password: `nobody`, `staff` or `everyone`. Anyone "
    "may.",
    default="nobody",
    is_valid=lambda text: text.lower() in ("nobody", "staff", "everyone"),
    like="nobody, staff or everyone",
)
