from itertools import combinations

import pytest

from catalog.models import Move, Offer
from common.errors import Refused
from common.progress import SILENT
from engines.versions.models import ModelVersion
from matcher import selectors
from matcher.evaluation.pair_scoring import score_file
from matcher.models import CatalogState, Judgement, Pair, Question
from matcher.pipeline.runs import run
from matcher.review.presentation import worded
from matcher.runs.approval import going_ahead
from matcher.store.pair_files import COLUMNS
from matcher.triggers import has_work
from matcher.work import is_matched
from reviews.models import ReviewItem
from tests.support.matching import csv_file

OTHER_GOODS = {"title": "Garden hose 15 m with spray nozzle", "gtin": "", "mpn": "", "brand": ""}


def everything():
    tables = Offer, Move, Pair, Question, Judgement, ReviewItem, CatalogState
    in_use = ModelVersion.objects.filter(status=ModelVersion.Status.ACTIVE)
    return [list(rows.order_by("pk").values()) for rows in (*(t.objects for t in tables), in_use)]


def pairs_within(products):
    return {(a, b) for a, b in combinations(sorted(products), 2) if products[a] == products[b]}


def score(market, *pairs):
    columns, rows = score_file(csv_file(COLUMNS, map(market.named, pairs)), progress=SILENT)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def stranger_to(product, sample):
    kind = sample[product[0]][0]["product_type"]
    return next(name for name, (row, _) in sample.items() if row["product_type"][:3] != kind[:3])


@pytest.fixture
def true_pairs(sample):
    return pairs_within({name: truth for name, (_, truth) in sample.items()})


@pytest.mark.parametrize("ids", ["", "a"])
def test_a_catalog_with_nothing_to_compare_is_done_without_a_model(market, ids):
    if ids:
        market.add(ids)

    market.run()

    assert market.groups() == list(ids)
    assert not ModelVersion.objects.exists()
    assert not has_work()


def test_five_offers_of_one_seller_are_matched(market):
    titles = ["Voltrix KX-2210 kettle 1.7 L"] * 2 + ["Dom Casmurro", "Yoga mat", "!!!"]
    market.upload(
        *({"seller": "shop", "id": i, "title": t} for i, t in zip("abcde", titles, strict=True))
    )

    market.run()

    assert market.groups()[-3:] == ["c", "d", "e"]
    assert market.together("a", "b") or market.asked() == ["ab"]
    assert not has_work()


def test_offers_that_share_no_word_stay_apart_and_unasked(market):
    market.add("a", title="Kettle")
    market.add("b", title="Iracema")

    market.run()

    assert (market.groups(), market.asked()) == (["a", "b"], [])
    assert not has_work()


def test_automatic_merges_are_right_before_any_answer(trained, true_pairs):
    merged = pairs_within(trained.product_ids())

    assert len(merged & true_pairs) >= 0.98 * len(merged)
    assert len(merged) >= 0.1 * len(true_pairs)
    assert selectors.automatic_threshold() >= 0.99
    assert trained.queue()


def test_even_odds_group_the_sample_well(trained, true_pairs):
    trained.set(merge_at=0.5)
    trained.run()

    merged = pairs_within(trained.product_ids())
    assert 2 * len(merged & true_pairs) / (len(merged) + len(true_pairs)) >= 0.85


def test_a_run_with_nothing_to_do_changes_nothing(trained, sample):
    before = everything()

    trained.upload(*(row for row, _ in sample.values()))
    trained.run()

    assert everything() == before


def test_a_new_offer_joins_its_product_without_retraining(trained, sample, product):
    versions, ids = ModelVersion.objects.count(), trained.product_ids()
    trained.upload({**sample[product[0]][0], "seller": "Newcomer", "id": "new"})
    assert has_work()
    assert not is_matched(trained.offer("new"))

    trained.run()

    assert trained.product_ids()["new"] == ids[product[0]]
    assert is_matched(trained.offer("new"))
    assert ModelVersion.objects.count() == versions
    assert not has_work()


def test_a_new_price_is_weighed_without_running_a_network(trained, sample, product, monkeypatch):
    monkeypatch.setattr("matcher.store.stored_models.Networks.text", None)
    pairs = Pair.objects.filter(left=trained.offer(product[0])).order_by("right")
    before = list(pairs.values_list("text", "evidence"))

    trained.upload({**sample[product[0]][0], "price": "99999"})
    trained.run()

    after = list(pairs.values_list("text", "evidence"))
    assert [text for text, _ in after] == [text for text, _ in before]
    assert after != before
    assert not has_work()


def test_not_the_same_outlasts_uploads_training_policy_and_third_offers(trained, sample, product):
    one, other = product[:2]
    trained.label(((one, other), 0))
    row = sample[one][0]

    trained.upload(
        {**row, "title": f"{row['title']} NEW", "price": "12"},
        {**row, "seller": "Newcomer", "id": "third"},
    )
    trained.set(merge_at=0.5)
    with going_ahead():
        run(progress=SILENT, force=True)

    assert ModelVersion.objects.filter(kind="match-decision").count() == 2
    assert not trained.together(one, other)
    assert trained.together("third", one) or trained.together("third", other)
    assert (one, other) not in trained.queue()


def test_a_reused_id_goes_back_to_review_and_leaves_the_product_its_id(trained, sample, product):
    founder, second, third = product[:3]
    trained.label(((founder, second), 1), ((founder, third), 1))
    old_id = trained.product_ids()[founder]

    trained.upload({**sample[founder][0], **OTHER_GOODS, "description": ""})
    trained.run()

    ids = trained.product_ids()
    assert ids[second] == old_id
    assert list(ids.values()).count(ids[founder]) == 1
    assert {(founder, second), (founder, third)} <= set(trained.queue())
    assert not Judgement.objects.exists()


def test_an_imported_product_keeps_its_offers_and_id_and_takes_new_ones(trained, sample, product):
    stranger = stranger_to(product, sample)
    trained.adopt(**dict.fromkeys(product, "SKU 1"), **{stranger: "SKU 2"})
    trained.upload({**sample[product[0]][0], "seller": "Newcomer", "id": "new"})

    trained.run()

    ids = trained.product_ids()
    assert {ids[name] for name in (*product, "new")} == {"SKU 1"}
    assert ids[stranger] == "SKU 2"


def test_scoring_a_file_answers_in_its_order_and_changes_nothing(trained, sample, product):
    one, other, stranger = *product[:2], stranger_to(product, sample)
    before = everything()

    rows = score(trained, (other, one), (one, stranger), (one, other), (one, one))

    twin, unrelated, again, itself = (row["probability"] for row in rows)
    assert [row["left_id"] for row in rows] == [other, one, one, one]
    assert unrelated < 0.5 < twin == again <= itself
    assert all(0 <= row["text"] <= 1 and row["photo"] is None for row in rows)
    assert everything() == before


def test_scoring_no_pairs_gives_no_rows(trained):
    assert score(trained) == []


def test_scoring_names_an_unknown_offer_and_a_missing_model(market):
    market.add("ab")

    with pytest.raises(Refused, match=r"Row 2: .*ghost"):
        score_file(csv_file(COLUMNS, [("shop-a", "a", "shop-b", "ghost")]), progress=SILENT)
    with pytest.raises(Refused, match="No model is trained"):
        score(market, "ab")


def test_a_score_has_reasons_in_plain_words(trained, product):
    explanation = selectors.explain_pair(*trained.keys(product[:2]))

    assert explanation.probability > 0.5
    assert explanation.reasons[0].supports
    for pair in Pair.objects.order_by("pk")[::25]:
        reasons = selectors.explain_pair(pair.right_id, pair.left_id).reasons
        assert reasons
        assert all(t[0].isupper() and t[-1] == "." and "_" not in t for t in map(worded, reasons))
