"""What a large catalog goes through, on a small one that is cut as finely."""

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import F

from catalog.models import Offer
from common.progress import SILENT
from jobs import outbox
from matcher.core.graph import split_keys
from matcher.engine import ENGINE
from matcher.grouping.frozen import inactive_among
from matcher.models import CatalogState, IndexBuild, OfferState, OfferTerms, Pair
from matcher.pipeline import districts, rescoring
from matcher.pipeline.candidates import find_candidates
from matcher.pipeline.sample import training_sample
from matcher.store import candidate_index
from matcher.store.offers import Offers, keys_of
from matcher.store.pair_table import PairTable
from matcher.triggers import has_work
from tests.support.matching import every_offer


@pytest.fixture
def cut_finely(monkeypatch):
    def cut():
        for name, size in {
            "pipeline.candidates.OFFERS_PER_CHUNK": 50,
            "pipeline.changes.OFFERS_AT_ONCE": 100,
            "pipeline.districts.PAIRS_PER_DISTRICT": 150,
            "pipeline.districts.JUDGED_AT_ONCE": 3,
            "pipeline.around_changes.CHANGES_AT_ONCE": 7,
            "store.candidate_index.FEWEST_TO_BUILD": 20,
            "store.candidate_index.BALANCE": 1,
            "store.candidate_index.OFFERS_AT_ONCE": 70,
            "store.scratch_pairs.IDS_PER_BLOCK": 60,
        }.items():
            monkeypatch.setattr(f"matcher.{name}", size)

    return cut


def stored():
    return PairTable.touching(every_offer())


def forget_scores():
    for table in Pair, OfferState, OfferTerms:
        table.objects.all().delete()
    CatalogState.note(scored_under="")


def assert_same_scores(one, other, *, within):
    assert one.keys.tolist() == other.keys.tolist()
    assert np.allclose(one.rows["probability"], other.rows["probability"], atol=within, rtol=0)


def copies(sample, count, seller="Newcomer"):
    rows = [row for row, _ in sample.values()][:: len(sample) // count]
    return [{**row, "seller": seller, "id": f"new-{row['id']}"} for row in rows]


def test_a_catalog_scores_the_same_in_small_pieces_as_in_one(trained, cut_finely, monkeypatch):
    forget_scores()
    trained.run()
    in_one, products, automation = stored(), trained.product_ids(), CatalogState.load().automation
    forget_scores()
    cut_finely()
    judge, held = districts.judge_pairs, []
    monkeypatch.setattr(
        districts, "judge_pairs", lambda t, m, of: (held.append(len(t)), judge(t, m, of=of))
    )

    trained.run()

    # Across a district's border, hopeless pairs' own rivals are not read.
    assert_same_scores(stored(), in_one, within=0.02)
    assert np.quantile(abs(stored().rows["probability"] - in_one.rows["probability"]), 0.99) < 0.001
    assert trained.product_ids() == products
    assert CatalogState.load().automation["pairs"][0] == automation["pairs"][0]
    assert len(held) > 5
    assert np.median(held) < len(in_one) / 2


def test_a_run_that_dies_while_storing_is_made_good_by_the_next(trained, cut_finely, monkeypatch):
    cut_finely()
    forget_scores()
    trained.run()
    whole, store = stored(), rescoring.store_pairs
    forget_scores()

    def die_after_some(*given):
        if Pair.objects.exists():
            raise MemoryError
        store(*given)

    with monkeypatch.context() as patch:
        patch.setattr(rescoring, "store_pairs", die_after_some)
        with pytest.raises(MemoryError):
            trained.run()
    assert 0 < len(stored()) < len(whole)
    assert has_work()

    trained.run()

    assert_same_scores(stored(), whole, within=0)
    assert not has_work()


@pytest.mark.parametrize("in_parts", [False, True])
def test_new_offers_leave_the_likely_pairs_as_scoring_all_would(
    trained, sample, cut_finely, in_parts, monkeypatch
):
    monkeypatch.setattr("matcher.pipeline.runs.is_behind", lambda _: False)
    if in_parts:
        cut_finely()
    trained.upload(*copies(sample, 12, seller=next(iter(sample.values()))[0]["seller"]))
    trained.run()
    around = stored()

    CatalogState.note(scored_under="")
    trained.run()

    whole = stored()
    assert_same_scores(around, whole.select(np.isin(whole.keys, around.keys)), within=0.05)


def test_many_offers_get_the_same_decisions_and_standing_as_a_few(trained, product, monkeypatch):
    trained.label((product[:2], 1), (product[1:3], 0))
    first, second, third = trained.keys(product[:3])
    Offer.objects.filter(pk__in=[first, third]).update(is_reverted=True)
    offers = Offers.load(every_offer()[every_offer() != third])

    def read():
        known = offers.knowledge()
        inactive = offers.ids[inactive_among(offers)]
        return offers.stored(known.same).tolist(), known.different.tolist(), inactive.tolist()

    as_few = read()
    for module in "store.offers", "grouping.frozen":
        monkeypatch.setattr(f"matcher.{module}.OFFERS_AT_ONCE", 10)

    assert read() == as_few == (keys_of([(first, second)]).tolist(), [], [first])


class TestASmallUpload:
    @pytest.fixture
    def unheard(self, trained, product, monkeypatch):
        """An offer whose change no event named, and then a small upload."""
        monkeypatch.setattr("engines.runs.worklists.SURVEY_AFTER_SHARE", 1)
        outbox.drain()
        trained.run()
        offer = Offer.objects.filter(external_id=product[0])
        offer.update(revision=F("revision") + 1)
        trained.upload({"seller": "Newcomer", "id": "new", "title": "Garden hose 15 m"})
        outbox.drain()
        return offer.get()

    def test_looks_at_no_other_offer_and_the_sweep_finds_what_is_left(self, trained, unheard):
        trained.run()
        assert list(ENGINE.unscored()) == [unheard]

        assert has_work()
        trained.run()
        assert not ENGINE.unscored().exists()

    def test_does_not_keep_offers_waiting_that_a_long_run_has_to_score_again(
        self, trained, unheard
    ):
        OfferState.objects.filter(offer=unheard).update(provisional=True)

        trained.run()

        assert not ENGINE.unscored().exists()


def test_training_takes_a_bounded_sample_with_the_judged_offers(trained, product, monkeypatch):
    monkeypatch.setattr("matcher.pipeline.sample.MOST_TRAINING_OFFERS", 40)
    trained.label((product[:2], 1))

    offer_ids, table = training_sample()

    assert len(offer_ids) == 40
    assert set(trained.keys(product[:2])) <= set(offer_ids)
    assert np.isin(split_keys(table.keys), offer_ids).all()
    assert len(table.offers()) > 35


def test_a_first_model_is_trained_before_the_other_offers_have_candidates(
    market, sample, monkeypatch
):
    monkeypatch.setattr("matcher.pipeline.sample.MOST_TRAINING_OFFERS", 30)
    market.upload(*(row for row, _ in sample.values()))
    train, seen = rescoring.train, []

    def count_and_train(material, offer_ids, table, *rest):
        seen.append(len(table))
        return train(material, offer_ids, table, *rest)

    monkeypatch.setattr(rescoring, "train", count_and_train)

    market.run()

    assert 0 < seen[0] < len(stored()) / 4
    assert np.isin(find_candidates(every_offer(), None, SILENT), stored().keys).all()


class TestTheKeptIndex:
    @pytest.fixture(autouse=True)
    def built(self, trained, cut_finely):
        cut_finely()
        candidate_index.renew_index(SILENT)
        return IndexBuild.objects.get()

    def recent(self):
        return OfferTerms.objects.filter(after_build__gte=IndexBuild.objects.get().pk).count()

    def test_a_few_offers_extend_it_and_a_new_price_does_not(self, trained, sample, product, built):
        row, other = sample[product[0]][0], sample[min(sample.keys() - product)][0]

        trained.upload({**row, "seller": "Newcomer", "id": "new"}, {**other, "price": "3"})
        trained.run()

        assert (IndexBuild.objects.get().file, self.recent()) == (built.file, 1)
        assert trained.together("new", product[1])

    def test_many_offers_replace_its_file(self, trained, sample, built):
        trained.upload(*copies(sample, 30))
        trained.run()

        assert self.recent() == 0
        assert len(default_storage.listdir(candidate_index.FOLDER)[1]) == 1
        assert not default_storage.exists(built.file)

    @pytest.mark.parametrize("content", [None, b"", b"rotten"])
    def test_a_lost_or_damaged_file_is_built_again(self, built, content):
        before = find_candidates(every_offer(), None, SILENT)
        candidate_index._mapped.cache_clear()
        default_storage.delete(built.file)
        if content is not None:
            default_storage.save(built.file, ContentFile(content))

        assert find_candidates(every_offer(), None, SILENT).tolist() == before.tolist()
        assert IndexBuild.objects.get().file != built.file
