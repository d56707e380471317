"""Settings from the environment, checked at the start so that a slip is named, not met later."""

import logging
import os
import re
from collections.abc import Callable
from ipaddress import ip_network
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured


def time_zone() -> str:
    return _read("SORTIMENT_TIME_ZONE", ZoneInfo, like="America/Sao_Paulo") or "UTC"


def log_level() -> str:
    levels = logging.getLevelNamesMapping()
    level = _read("SORTIMENT_LOG_LEVEL", lambda text: text.upper() in levels, like="INFO")
    return level.upper() or "WARNING"


def log_format() -> str:
    known = ("text", "json")
    name = _read("SORTIMENT_LOG_FORMAT", lambda text: text.lower() in known, like="text or json")
    return name.lower() or "text"


def metrics_token() -> str:
    token = os.environ.get("SORTIMENT_METRICS_TOKEN", "").strip()
    if token and not re.fullmatch(r"[!-~]{16,}", token):
        raise ImproperlyConfigured(
            "SORTIMENT_METRICS_TOKEN must be 16 or more letters, digits or signs, without spaces."
        )
    return token


def api_rate() -> str:
    return _rate("SORTIMENT_API_RATE") or "1200/minute"


def storefront_rate() -> str:
    return _rate("SORTIMENT_STOREFRONT_RATE") or "60000/minute"


def platform_rate() -> str:
    return _rate("SORTIMENT_PLATFORM_RATE") or "12000/minute"


def _rate(name: str) -> str:
    rate = re.compile(r"[1-9][0-9]*/(second|minute|hour|day)")
    return _read(name, rate.fullmatch, like="600/minute")


def public_url() -> SplitResult:
    """The address of the reverse proxy through which others come; empty if there is none."""
    address = re.compile(r"https?://[\w.-]+(:[0-9]+)?/?")
    return urlsplit(_read("SORTIMENT_PUBLIC_URL", address.fullmatch, like="https://shop.example"))


def private_hosts(variable: str = "SORTIMENT_PRIVATE_HOSTS") -> list[str]:
    """Names, addresses and networks that outbound requests may reach although they are private."""

    def entries(text: str) -> list[str]:
        return text.lower().replace(",", " ").split()

    def is_valid(text: str) -> bool:
        name = re.compile(r"([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")
        return all(name.fullmatch(entry) or ip_network(entry) for entry in entries(text))

    return entries(_read(variable, is_valid, like="images.internal,10.2.0.0/16"))


def _read(name: str, is_valid: Callable[[str], object], *, like: str) -> str:
    text = os.environ.get(name, "").strip()
    try:
        if not text or is_valid(text):
            return text
    except (KeyError, OSError, ValueError):
        pass
    raise ImproperlyConfigured(f"{name} must look like {like}, not {text!r}.")


def photo_training_budget() -> int:
    """How many photos a photo network is fine-tuned on. The default suits a CPU."""
    text = _read(
        "SORTIMENT_PHOTO_TRAINING_BUDGET",
        lambda text: int(text) >= 10,
        like="2000, and at least 10",
    )
    return int(text or 160)
