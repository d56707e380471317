import io

import pytest
from django.template.loader import render_to_string

from catalog.models import Offer
from common.progress import SILENT
from feeds.importing.offers import import_offers
from matcher.review.presentation import present_pair
from reviews.models import ReviewItem


@pytest.fixture
def show(db):
    """The page of the two offers in a CSV text."""

    def render(text):
        import_offers(io.BytesIO(text.encode()), seller="Acme", progress=SILENT)
        left, right = Offer.objects.order_by("external_id").values_list("pk", flat=True)
        item = ReviewItem(kind="match", score=0.6, payload={"left": left, "right": right})
        return render_to_string("matcher/pair.html", present_pair(item))

    return render


def test_differing_words_prices_and_attributes_are_marked(show):
    page = show(
        "id,title,price,colour,voltage,brand\n"
        "1,Kettle K2 steel,20,Red,110 V,Ferva\n"
        "2,KETTLE K-2 glass,25,Blue,110V,\n"
    )

    marked = [part.split("</mark>")[0] for part in page.split("<mark>")[1:]]
    assert marked == ["steel", "20.00", "glass", "25.00", "Red", "Blue"]
    assert "25% higher" in page


@pytest.mark.parametrize("other_price", ["25,BRL", "0,USD", ","])
def test_prices_that_cannot_be_compared_are_not(show, other_price):
    page = show(f"id,title,price,currency\n1,Kettle,20,USD\n2,Kettle,{other_price}\n")

    assert "20.00" in page
    assert "higher" not in page


def test_sellers_markup_stays_text(show):
    page = show('id,title,<i>size\n1,"<b>Kettle"" x=""",<u>\n2,Kettle <b>,<s>\n')

    assert "&lt;" in page
    assert not [tag for tag in ("<b>", "<i>", "<u>", "<s>", '" x="') if tag in page]
