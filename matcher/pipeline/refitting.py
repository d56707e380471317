"""The next version while only answers are new: the words and the first step of scoring stay.

Every pair then keeps its evidence, and only the verdict is fitted and given again.
"""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from catalog.selectors import counted
from common.arrays import Ints, positions
from common.progress import Progress
from engines.runs.selectors import workable
from engines.versions.files import read_file
from engines.versions.models import ModelVersion
from matcher import names
from matcher.core.features.comparer import Comparer
from matcher.core.graph import no_pairs, split_keys
from matcher.core.model.lessons import draw_lessons
from matcher.core.model.pair_fitting import PairFit
from matcher.core.offer import Features
from matcher.grouping.imported_groups import keys_inside
from matcher.models import CatalogState, Judgement
from matcher.pipeline import sample, training
from matcher.pipeline.material import Material
from matcher.pipeline.scoring import describe_pairs, weigh_pairs
from matcher.review.answers.acts import answer_statistics, load_answers
from matcher.store.departments import Departments
from matcher.store.offers import Offers, id_array, keys_of, load_offers
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import CORPUS_FILE, Models
from matcher.store.studies import StudiedPairs

# The catalog is studied again once the answers have doubled, and are at least this many.
ANSWERS_FOR_A_STUDY = 100
# And a large one, once the new answers' pairs reach this many offers that were not studied.
MOST_UNSTUDIED_OFFERS = 10_000


@dataclass(frozen=True)
class Refit:
    """The pairs to learn from, which are all there are unless the catalog `is_large`."""

    material: Material
    active: Models
    studied: StudiedPairs
    offer_ids: Ints
    is_large: bool

    @classmethod
    def plan(cls, material: Material, active: Models) -> "Refit | None":
        """None where the catalog has to be studied."""
        statistics = active.version.statistics
        if not (study := statistics.get("study")) or material.force:
            return None
        learned = Judgement.objects.filter(pk__lte=study["last_answer"])
        if (
            statistics["material"] != material.without_answers
            or CatalogState.load().networks != active.networks.key
            or material.answers >= max(2 * study["answers"], ANSWERS_FOR_A_STUDY)
            or learned.count() < study["answers"]
            or not (studied := StudiedPairs.read(study["file"]))
        ):
            return None
        offers = workable(counted(), names.JOB).values_list("pk", flat=True)
        if material.sizes["offers"] <= sample.MOST_TRAINING_OFFERS:
            return cls(material, active, studied, id_array(offers), is_large=False)
        new = Judgement.objects.filter(pk__gt=study["last_answer"]).values_list("left", "right")
        judged = np.union1d(*split_keys(keys_of(new)))
        added = np.setdiff1d(np.r_[judged, PairTable.touching(judged).offers()], studied.offer_ids)
        if len(added) > MOST_UNSTUDIED_OFFERS:
            return None
        wanted = offers.filter(pk__among=np.r_[studied.offer_ids, added].tolist())
        return cls(material, active, studied, id_array(wanted), is_large=True)

    def stored_pairs(self) -> PairTable:
        return PairTable.among(self.offer_ids) if self.is_large else PairTable.matching(Q())

    def train(self, stored: PairTable, progress: Progress) -> tuple[Models | None, PairTable]:
        """The new models, if they are active. The table has the pairs as those weigh them, and no
        evidence for the ones that are still to be compared.
        """
        progress.stage("Training the decision model")
        answered, offers = answer_statistics(), Offers.load(self.offer_ids)
        table, judged = stored.select(np.arange(len(stored))), np.abs(self.material.judged)
        table.add(np.r_[judged, no_pairs() if self.is_large else keys_inside(self.offer_ids)])
        rows = np.flatnonzero(offers.hold_both(table.keys))
        features = self._describe(table, rows)
        evidence, decision = table.rows["evidence"][rows], self.active.decision
        study = self.active.version.statistics["study"]

        def fit_and_judge() -> ModelVersion:
            graph, at = offers.graph(table.keys), positions(self.studied.keys, table.keys[rows])
            lessons = draw_lessons(
                graph,
                features,
                offers.knowledge(),
                load_answers(offers),
                decision.customs,
                findable=np.r_[self.studied.findable, True][at],
            )
            held_out = evidence + np.r_[self.studied.unseen, 0][at]
            return training.save_candidate(
                training.Examples(offers, graph, table.select(rows), features, lessons),
                PairFit(decision.pair, decision.priors, held_out, self.studied.anchors),
                self.material,
                self.active,
                corpus=read_file(self.active.version, CORPUS_FILE),
                statistics={**answered, "study": study},
                departments=Departments(),
            )

        models = training.adopt(self.material, fit_and_judge, progress)
        table.rows["evidence"] = np.nan
        # After an undo it may be an earlier version, of another study.
        if models and not self.is_large and models.version.statistics.get("study") == study:
            table.set(rows, models.decision.weigh_again(features, evidence)._asdict())
        return models, table

    def _describe(self, table: PairTable, rows: Ints) -> Features:
        """The rows' features. Those that were not studied as they are now get their evidence."""
        at = self.studied.places_of(table.select(rows))
        features = {
            name: np.r_[each, np.float32(0)][at] for name, each in self.studied.features.items()
        }
        if len(others := rows[at < 0]):
            offer_ids, models = table.select(others).offers(), self.active
            comparer = Comparer(load_offers(offer_ids), models.corpus)
            comparison = describe_pairs(
                table, others, models.networks, offer_ids=offer_ids, comparer=comparer
            )
            weigh_pairs(table, others, comparison, models.decision)
            for name, values in comparison.features.items():
                features[name][at < 0] = values
        return features
