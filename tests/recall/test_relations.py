import io
import random

import pytest

from common.bulk import BATCH_SIZE
from common.errors import Refused
from recall.models import Relation
from recall.relations import import_relations
from recall.serving.tags import find_tag

pytestmark = pytest.mark.django_db


def ingest(*lines, header="head;relation;tail;weight"):
    return import_relations(io.BytesIO("\n".join([header, *lines, ""]).encode()))


def weights():
    return dict(Relation.objects.values_list("head", "weight"))


def test_weight_is_optional_and_read_as_people_write_it():
    report = ingest("a;is_a;z;", "b;is_a;z;0,5", "c;is_a;z;.25", "d;is_a;z;80%", "e;is_a;z;3")
    ingest("f,is_a,z", header="Head,Relation,Tail")

    assert weights() == {"a": 1, "b": 0.5, "c": 0.25, "d": 0.8, "e": 3, "f": 1}
    assert [entry["id"] for entry in report.warnings] == ["e"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        *((f"a;is_a;z;{weight}", "from 0 to 1") for weight in ("-1", "nan", "1e999", "high")),
        ("a;is_a;;1", "no tail"),
        (f"{'a' * 201};is_a;z;1", "head is longer than 200"),
    ],
)
def test_bad_row_is_refused_and_the_rest_are_stored(line, reason):
    [entry] = ingest(line, "b;is_a;z;1").rejected

    assert reason in entry["reason"]
    assert weights() == {"b": 1}


def test_second_import_updates_whatever_the_case():
    ingest("tent;is_a;z;1", "mug;is_a;z;1", "pot;is_a;z;1")

    report = ingest("Tent;IS_A;z;0.5", "mug;is_a;z;1", "pan;is_a;z;1")

    assert (report.created, report.updated, report.unchanged) == (1, 1, 1)
    assert weights() == {"tent": 0.5, "mug": 1, "pot": 1, "pan": 1}


def test_row_that_contradicts_an_earlier_one_is_refused_on_every_import():
    between = [f"n{number};is_a;z;1" for number in range(BATCH_SIZE)]
    lines = ["a;is_a;z;1", "a;is_a;z;0.2", *between, "a;is_a;z;0.5", "a;is_a;z;1"]

    for report in (ingest(*lines), ingest(*lines)):
        assert [entry["row"] for entry in report.rejected] == [3, BATCH_SIZE + 4]
        assert (report.updated, weights()["a"]) == (0, 1)


def test_longest_names_fit_the_index():
    chance = random.Random(0)
    names = ("".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(200)) for _ in "hrt")

    assert ingest(";".join(names)).created == 1


def test_file_damaged_after_a_batch_stores_nothing():
    with pytest.raises(Refused):
        ingest(*(f"n{number};is_a;z;1" for number in range(BATCH_SIZE + 1)), "x" * 1_100_000)

    assert not Relation.objects.exists()


def test_relation_makes_an_edge_until_it_is_switched_off(storefront):
    storefront.stock()
    evidence = []
    for weight in (1, 0):
        ingest(f"Shelter;goes_with;Tableware;{weight}")
        storefront.build()
        evidence.append(find_tag("shelter").evidence(find_tag("tableware")).get("relation", 0))

    assert evidence == [1, 0]
