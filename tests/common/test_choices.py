import pytest
from django import forms
from django.test import SimpleTestCase

from catalog.models import Seller
from common.choices import LongChoiceField


@pytest.mark.parametrize("is_chosen", [False, True])
def test_long_list_is_the_one_that_django_would_render(db, is_chosen):
    sellers = [Seller.objects.create(name=name) for name in ("b", '<script>"a" & {co}')]
    options = {"empty_label": "All <sellers>", "required": False}
    chosen = sellers[1].pk if is_chosen else None

    ours, djangos = (
        field.widget.render("seller", chosen, {"id": "who"})
        for field in (
            LongChoiceField(Seller.objects.all(), shown="name", **options),
            forms.ModelChoiceField(Seller.objects.all(), **options),
        )
    )

    SimpleTestCase().assertHTMLEqual(ours, djangos)
    assert "<script>" not in ours
