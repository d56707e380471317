"""A product's record: where each field came from, who disagrees, and a curator's own choice."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from access.signed_in import user_of
from catalog import limits
from catalog.attributes.names import plain_name
from catalog.attributes.reading import Origin
from catalog.attributes.values import read_value
from catalog.attributes.wording import label_of
from catalog.models import Product
from catalog.products import choices
from catalog.records.composing import ProductRecord
from catalog.records.votes import Field, Option
from common.errors import Refused
from common.pages import key_in
from console.products.views import named_product, own_product
from console.products.wording import field_label
from console.selectors import portrait
from publishing.publisher import publish_now
from reviews import departments

MOST_OTHERS = 12


@dataclass(frozen=True)
class Row:
    field: Field
    label: str
    # Where the winner's sellers state an attribute, unless it is in a column.
    read_from: str = ""

    @property
    def others(self) -> list[Option]:
        return self.field.others[:MOST_OTHERS]


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    product, refusal = named_product(request), ""
    record = portrait(product).record
    if request.method == "POST":
        try:
            messages.success(request, _save(request, own_product(request), record))
        except Refused as error:
            refusal = str(error)
        else:
            publish_now([product.pk])
            return redirect(request.get_full_path())
    context = {
        "product": product,
        "record": record,
        "may_change": departments.has_product(user_of(request), product.pk),
        "rows": [Row(each, field_label(each.name)) for each in _plain_fields(record)],
        "attributes": [
            Row(each, label_of(name), _read_from(record, name, each.winner))
            for name, each in record.attributes.items()
        ],
        "shown_photos": [each.photo for each in record.gallery],
        "refusal": refusal,
        "typed": request.POST.dict(),
    }
    return render(request, "console/record.html", context, status=400 if refusal else 200)


def _plain_fields(record: ProductRecord) -> list[Field]:
    return [record.title, record.brand, record.filing, record.description]


def _read_from(record: ProductRecord, name: str, winner: Option | None) -> str:
    stated = (record.read(offer).get(name) for offer in (winner.offers if winner else ()))
    origin = min((each.origin for each in stated if each), default=Origin.COLUMN)
    places = {
        Origin.TITLE: _("read from the title"),
        Origin.DESCRIPTION: _("read from the description"),
    }
    return places.get(origin, "")


def _save(request: HttpRequest, product: Product, record: ProductRecord) -> str:
    curator, sent = user_of(request), request.POST
    fields = {each.name: each for each in (*_plain_fields(record), *record.attributes.values())}
    name = sent.get("field", "")
    if "attribute" in sent:
        name = choices.ATTRIBUTE + _attribute_name(sent["attribute"], record)
    elif name not in (*fields, choices.PHOTO, choices.BARCODES):
        raise Refused(_("The record has changed meanwhile. Look at it again."))
    if "reset" in sent:
        choices.reset_choices(product=product, field=name, curator=curator)
        return _("Back to what the sellers sent.")
    if name == choices.PHOTO:
        choices.choose_photo(product=product, photo_id=key_in(sent, "photo"), curator=curator)
        return _("Saved.")
    value, stated_by = "", key_in(sent, "offer")
    replaced = fields[name].text if name in fields else ""
    if name == choices.BARCODES:
        replaced = " ".join(record.barcodes)
        known = {*record.barcodes, *(option.key for option in record.barcode_options)}
        value = " ".join(sorted(known.intersection(sent.getlist("gtin"))))
    elif stated_by or name == choices.CATEGORY:
        options = fields[name].options if name in fields else []
        if not (stating := [o for o in options if stated_by in (offer.pk for offer in o.offers)]):
            raise Refused(_("The record has changed meanwhile. Look at it again."))
        value = stating[0].key if name == choices.CATEGORY else stating[0].text
    elif "leave_out" not in sent:
        value = _typed(name, sent.get("value", ""), record)
    choices.choose(
        product=product,
        field=name,
        value=value,
        replaced=replaced,
        stated_by=stated_by,
        curator=curator,
    )
    return _("Saved.")


def _attribute_name(typed: str, record: ProductRecord) -> str:
    if not 0 < len(plain_name(typed)) <= limits.WORD_LENGTH:
        raise Refused(_("Give the attribute a short name."))
    return record.rules.schema.name_of(typed)[0]


def _typed(name: str, text: str, record: ProductRecord) -> str:
    """An attribute is spelled as the sellers' are."""
    if not name.startswith(choices.ATTRIBUTE):
        return text
    name = name.removeprefix(choices.ATTRIBUTE)
    value = read_value(name, text, unit=None, wanted=record.rules.schema.listed.get(name))
    return value.text if value else text
