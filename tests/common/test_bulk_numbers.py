import numpy as np

from catalog.models import Offer
from common.bulk_numbers import put_numbers, read_numbers
from matcher.models import Pair
from tests.support.matching import Market

ROW = np.dtype([("left_id", np.int64), ("right_id", np.int64), ("photo", np.float32)])
REQUIRED = ("text", "evidence", "correction", "rivalry", "probability", "conflict", "findings")


def put(rows):
    columns = [*np.array([row[:2] for row in rows]).T, np.array([row[2] for row in rows], "f4")]
    columns += [np.zeros(len(rows), int)] * len(REQUIRED)
    filled = np.rec.fromarrays(columns, names=[*ROW.names, *REQUIRED])
    put_numbers(Pair, filled, unique=ROW.names[:2])


def test_numbers_come_back_as_they_were_put_and_a_second_put_replaces_them(db):
    Market().add("abc")
    a, b, c = Offer.objects.order_by("pk").values_list("pk", flat=True)

    put([(a, b, 0.5), (a, c, 0.1)])
    put([(a, b, np.nan), (b, c, -3)])

    found = read_numbers(Pair.objects.order_by("left", "right").values_list(*ROW.names), ROW)
    assert found[["left_id", "right_id"]].tolist() == [(a, b), (a, c), (b, c)]
    np.testing.assert_array_equal(found["photo"], np.array([np.nan, 0.1, -3], "f4"))
    assert Pair.objects.get(left=a, right=b).photo is None


def test_among_takes_more_keys_than_a_statement_has_parameters(db):
    Market().add("ab")
    first = Offer.objects.order_by("pk").first()

    assert list(Offer.objects.filter(pk__among=range(-40_000, first.pk + 1))) == [first]
    assert not Offer.objects.filter(seller__among=[]).exists()
