"""Choosing a product's title and photo."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from access.signed_in import user_of
from catalog import limits
from catalog.models import Offer, Photo, Product
from catalog.photos.selectors import load_photos
from catalog.products import choices
from common.errors import Refused
from common.pages import keys_in
from console.products.views import own_product
from console.selectors import portrait
from console.templatetags.frame import product_url

OFFERS_TO_CHOOSE_FROM = 60


@require_http_methods(["GET", "POST"])
def choose(request: HttpRequest) -> HttpResponse:
    product, refusal = own_product(request), ""
    if request.method == "POST":
        try:
            messages.success(request, _save(request, product))
            return redirect(product_url(product))
        except Refused as error:
            refusal = str(error)
    whole = portrait(product)
    offers = whole.offers[:OFFERS_TO_CHOOSE_FROM]
    load_photos(offers)
    titles: dict[str, Offer] = {}
    for offer in offers:
        titles.setdefault(offer.title, offer)
    context = {
        "product": product,
        "whole": whole,
        "titles": list(titles.values()),
        "photos": list(_photos(offers).items()),
        "typed": request.POST.get("title", whole.title),
        "longest": str(limits.TITLE_LENGTH),
        "refusal": refusal,
    }
    return render(request, "console/choices.html", context, status=400 if refusal else 200)


def _save(request: HttpRequest, product: Product) -> str:
    curator, sent = user_of(request), request.POST
    if reset := sent.get("reset"):
        which = choices.PHOTOS if reset == "photo" else choices.TITLES
        choices.reset_choices(product=product, which=which, curator=curator)
        return _("Back to what the sellers sent.")
    if photos := keys_in(sent, "photo"):
        choices.choose_photo(product=product, photo_id=photos[0], curator=curator)
        return _("The photo is saved.")
    choices.choose_title(product=product, title=sent.get("title", ""), curator=curator)
    return _("The title is saved.")


def _photos(offers: list[Offer]) -> dict[Photo, Offer]:
    found: dict[Photo, Offer] = {}
    for offer in offers:
        further = (link.source.photo for link in offer.photo_links.all() if link.position)
        for photo in filter(None, (offer.trusted_photo, *further)):
            if photo.pk != offer.rejected_photo_id:
                found.setdefault(photo, offer)
    return found
