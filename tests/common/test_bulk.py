from decimal import Decimal

import pytest
from django.utils import timezone

from catalog.models import Offer, Product
from common.bulk import insert_rows, reserve_keys
from publishing.models import Change, Version

AWKWARD = ["", "\\N", "\\.", 'a "b", c', "line\nbreak\r\n\\.\n", "tab\t\\", "ação 字", "%s"]


@pytest.mark.parametrize("count", [len(AWKWARD), 300])
def test_few_rows_and_many_are_stored_as_given(db, count):
    texts, now = (AWKWARD * count)[:count], timezone.now()
    versions = [(n, n, text, n % 2 or None, {text: [text]}) for n, text in enumerate(texts)]
    changes = [(n, text, n, {}, n % 2 == 0, now) for n, text in enumerate(texts)]

    for model, names, rows in [
        (Version, "id product_key public_id redirect_key record", versions),
        (Change, "id type version_key details closes_group published_at", changes),
    ]:
        insert_rows(model, names.split(), rows)
        assert list(model.objects.order_by("pk").values_list(*names.split())) == rows


def test_large_import_keeps_prices_and_gives_each_offer_a_product_that_it_founds(ingest):
    ingest("id,title,price\n" + "".join(f"{n},Bell,{n}.25\n" for n in range(300)))

    stored = Offer.objects.order_by("pk").values_list("price", "product__founder", "pk")

    assert [row[0] for row in stored] == [n + Decimal("0.25") for n in range(300)]
    assert all(founder == pk for _, founder, pk in stored)


def test_reserved_key_is_never_one_that_a_row_has_had_or_gets_later(db):
    former = Product.objects.create().pk
    Product.objects.all().delete()

    keys = reserve_keys(Product, 2)
    insert_rows(Product, ["id", "public_id", "imported"], [(pk, str(pk), False) for pk in keys])

    assert former < keys[0] < keys[1] < Product.objects.create().pk
