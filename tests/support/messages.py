"""The texts that the source marks for translation."""

import io
from pathlib import Path

from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
KEYWORDS = DEFAULT_KEYWORDS | {
    **dict.fromkeys(("gettext_lazy", "gettext_noop", "Message", "stage")),
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
}


def source_files():
    packages = [init.parent for init in ROOT.glob("*/__init__.py")]
    modules = (path for package in packages for path in package.rglob("*.py"))
    return sorted([*modules, *ROOT.glob("templates/**/*.html")])


def marked_in(path):
    """(context, text), where the text of a plural is its two forms."""
    source = path.read_text()
    if path.suffix == ".html":
        # What is left of the markup is not Python, so each call gets a line of its own.
        source = "\n".join(line.strip() for line in templatize(source).splitlines())
    elif not any(word in source for word in ("gettext", "Message", "stage")):
        return []
    found = extract("python", io.BytesIO(source.encode()), KEYWORDS)
    return [(context, text) for _, text, _, context in found]
