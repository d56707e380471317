"""The names of attributes, in the reader's language."""

from collections.abc import Mapping

from django.utils.translation import get_language, pgettext_lazy

from catalog.attributes.names import USUAL_NAMES, plain_name

_LABELS = {
    "colour": pgettext_lazy("attribute", "Colour"),
    "size": pgettext_lazy("attribute", "Size"),
    "voltage": pgettext_lazy("attribute", "Voltage"),
    "capacity": pgettext_lazy("attribute", "Capacity"),
    "weight": pgettext_lazy("attribute", "Weight"),
    "flavour": pgettext_lazy("attribute", "Flavour"),
    "variant": pgettext_lazy("attribute", "Variant"),
    "power": pgettext_lazy("attribute", "Power"),
    "battery": pgettext_lazy("attribute", "Battery"),
    "cooling": pgettext_lazy("attribute", "Cooling"),
    "speed": pgettext_lazy("attribute", "Speed"),
    "memory": pgettext_lazy("attribute", "Memory"),
    "pack": pgettext_lazy("attribute", "Units in the pack"),
    "material": pgettext_lazy("attribute", "Material"),
    "model": pgettext_lazy("attribute", "Model"),
    "part_number": pgettext_lazy("attribute", "Part number"),
    "warranty": pgettext_lazy("attribute", "Warranty"),
    "gender": pgettext_lazy("attribute", "Gender"),
    "height": pgettext_lazy("attribute", "Height"),
    "width": pgettext_lazy("attribute", "Width"),
    "length": pgettext_lazy("attribute", "Length"),
    "depth": pgettext_lazy("attribute", "Depth"),
    "dimensions": pgettext_lazy("attribute", "Dimensions"),
    "author": pgettext_lazy("attribute", "Author"),
    "publisher": pgettext_lazy("attribute", "Publisher"),
    "pages": pgettext_lazy("attribute", "Pages"),
    "binding": pgettext_lazy("attribute", "Binding"),
    "edition": pgettext_lazy("attribute", "Edition"),
    "volume": pgettext_lazy("attribute", "Volume"),
    "language": pgettext_lazy("attribute", "Language"),
    "year": pgettext_lazy("attribute", "Year"),
    "publication_date": pgettext_lazy("attribute", "Publication date"),
}


def label_of(name: str) -> str:
    return str(_LABELS.get(name) or name.replace("_", " ").capitalize())


def column_label(name: str) -> str:
    """For a seller's column, in lower case. A usual name is given in the reader's language."""
    usual = _LABELS.get(USUAL_NAMES.get(plain_name(name), ""))
    is_english = (get_language() or "en").startswith("en")
    return str(usual).lower() if usual and not is_english else name.replace("_", " ")


def labelled(values: Mapping[str, str]) -> list[tuple[str, str]]:
    return sorted((label_of(name), text) for name, text in values.items())
