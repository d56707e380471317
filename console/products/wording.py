from django.utils.translation import gettext_lazy as _

from catalog.attributes.wording import label_of
from catalog.products import choices

_LABELS = {
    choices.TITLE: _("Title"),
    choices.DESCRIPTION: _("Description"),
    choices.BRAND: _("Brand"),
    choices.CATEGORY: _("Category"),
    choices.BARCODES: _("Barcodes"),
    choices.PHOTO: _("Photo"),
}


def field_label(name: str) -> str:
    if name.startswith(choices.FAMILY):
        return str(_("Variants"))
    return str(_LABELS.get(name) or label_of(name.removeprefix(choices.ATTRIBUTE)))
