"""The product export of Magento 2 and Adobe Commerce."""

import re

from common.messages import Message
from feeds.reading.fields import add_attribute, heading_key
from feeds.reading.platforms.parents import GROUP, PARENT
from feeds.reading.platforms.platform import Platform, code_in, own

_HEADINGS = {
    "id": "sku",
    "STORE_VIEW": "store view code",
    "ROLE": "product type",
    "product_type": "categories",
    "active": "product online",
    "availability": "is in stock",
    "image_link": "base image, small image, thumbnail image",
    "PACKED": "additional attributes",
    "CHILDREN": "configurable variations",
}
# A variant is "Not Visible Individually", and on sale all the same.
_SETTINGS = (
    r"visibility|attributeset|productwebsites|website|taxclass|urlkey|urlpath|meta(?!l)|created|updated"
    r"|news?(from|to)|display|map|msrp|giftmessage|giftwrapping|custom(design|layout|options)|pagelayout"
    r"|(product)?optionscontainer|outofstockqty|useconfig|isqty|allowbackorders|m..cartqty|notify"
    r"|managestock|(enable)?qtyinc|isdecimal|deferred|related|crosssell|upsell|hidefrom|bundle"
    r"|associated|configurable|downloadable|swatch|.*imagelabel|(has|required)options"
    r"|quantityandstock|isreturnable"
)
_TELLING = {
    "storeviewcode",
    "attributesetcode",
    "productonline",
    "productwebsites",
    "configurablevariations",
}
_ROLES = {"configurable": PARENT, "grouped": GROUP}
_DISABLED = "2"
_PAIR = re.compile(r",(?=[a-z][a-z0-9_]*=)")
_CHILD = re.compile(r"(?:^|[|,])sku=([^,|]+)")
_STEP = re.compile(r"(?<!\\)/")
_ROOT = re.compile(r"default|root|padr[aã]o|raiz", re.IGNORECASE)
_PATH_START = re.compile(r"(?:^|(?<=,))/(?!/)")


def _tidy(values: dict[str, str]) -> None:
    values["ROLE"] = _ROLES.get(values.get("ROLE", "").lower(), "")
    if code_in(values, "active") == _DISABLED:
        values["active"] = "disabled"
    if "CHILDREN" in values:
        values["CHILDREN"] = "\n".join(_CHILD.findall(values["CHILDREN"]))
    if values.get("product_type"):
        values["product_type"] = _first_category(values["product_type"])
    for pair in _PAIR.split(values.get("PACKED", "")):
        name, _, text = pair.partition("=")
        if text and not re.match(_SETTINGS, heading_key(name)):
            add_attribute(values, name, text.strip('"').replace('"|"', "|").replace("|", ", "))
    # Its paths lie within the shop's folder of pictures.
    for name in values.keys() & {"image_link", "additional_image_link"}:
        values[name] = _PATH_START.sub("", values[name])


def _first_category(text: str) -> str:
    """Paths begin with the name of the tree, and the names within them may hold commas."""
    first: list[str] = []
    for path in re.split(r"[,|](?! )", text):
        steps = [step.replace("\\/", "/") for step in _STEP.split(path)]
        steps = steps[bool(_ROOT.search(steps[0])) :]
        # A category is often listed after its ancestors.
        first = steps if steps[: len(first)] == first else first
    return " > ".join(first)


PLATFORM = Platform(
    Message("Magento export"),
    lambda keys: "sku" in keys and not keys.isdisjoint(_TELLING),
    own(_HEADINGS),
    _SETTINGS,
    {"STORE_VIEW": "ignore"},
    _tidy,
)
