"""What a curator's answer does, and what undoing it does."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from catalog.models import Offer
from catalog.products import membership
from catalog.products.membership import (
    Cause,
    Membership,
    by_product,
    offers_of_products,
    release_offers,
)
from common.bulk import batches
from common.errors import Refused
from jobs.locks import require_whole
from matcher import names
from matcher.core.graph import split_keys
from matcher.core.text.identity import is_other_product
from matcher.grouping import cannot_links, must_links
from matcher.grouping.ids import KEPT
from matcher.grouping.imported_groups import sides_of
from matcher.grouping.merges import lapse_merges_resting_on
from matcher.grouping.regrouping import Answer, regroup
from matcher.grouping.rules import Rules
from matcher.models import (
    CannotLink,
    DisplacedJudgement,
    FrozenOffer,
    Judgement,
    MustLink,
    OfferState,
    Pair,
    Question,
)
from matcher.review.answers import displacing
from matcher.review.answers.contradictions import contradiction_of, explain_contradiction, in_force
from matcher.review.questions.items import item_key, pair_of
from matcher.review.questions.planning import drop_questions, refresh_questions
from matcher.store.neighbourhoods import require_locked
from matcher.store.offers import id_array, ledger_around, rows_touching
from matcher.store.pair_table import PairTable
from reviews.models import Decision, Source, Status
from reviews.selectors import given_with
from reviews.services import reopen, withdraw

RULED_OUT = -20  # log odds


def apply_decisions(decisions: Sequence[Decision]) -> None:
    pairs = [pair_of(decision.item) for decision in decisions]
    set_aside = [_replace_earlier(decision) for decision in decisions]
    offer_ids = {offer for pair in pairs for offer in pair}
    ledger = ledger_around(offer_ids)
    rows = Offer.objects.filter(pk__among=offer_ids).values_list("pk", "product", "title", "gtin")
    offers = {row[0]: row[1:] for row in rows}
    members = offers_of_products({offer[0] for offer in offers.values()})
    asked = {each.pair: each for each in displacing.questions_about(members)}
    between = defaultdict(list)
    for pair, row in asked.items():
        if all(offer in members for offer in pair):
            between[frozenset(members[offer].product for offer in pair)].append(row)

    judgements, answered, joined, sides = [], [], set(), by_product(members)
    for decision, pair, replaced in zip(decisions, pairs, set_aside, strict=True):
        (left, right), same = pair, decision.verdict == names.SAME
        if clash := ledger.contradiction(left, right, same=same):
            titles = (f"“{Offer.objects.get(pk=offer).title}”" for offer in clash)
            raise Refused(explain_contradiction(*titles, same=same))
        ledger.record(left, right, same=same)
        one, other = offers[left][0], offers[right][0]
        # Only on the desk does whoever answers see both products whole.
        whole = one != other and _is_from_desk(decision)
        others = [row for row in between[frozenset((one, other))] if whole and row.pair != pair]
        answered += others
        if same and one != other:
            joined.add(frozenset((one, other)))
        elif not same and decision.source != Source.FILE:
            cannot_links.keep_apart(pair, *_sides_seen(decision, sides[one], sides[other]))
        judgements.append(
            Judgement(
                left_id=left,
                right_id=right,
                same=same,
                identity=[offers[left][1:], offers[right][1:]],
                were_together=one == other,
                audited_probability=asked[pair].audited_probability if pair in asked else None,
                displaced=displacing.record(replaced, others),
            )
        )
    Judgement.objects.bulk_create(judgements, batch_size=2000)
    cannot_links.let_join(joined)
    drop_questions({*answered, *(row for pair, row in asked.items() if ledger.settles(*pair))})
    must_links.link(_seen_as_one(decisions, members))
    are_apart = not any(each.same or each.were_together for each in judgements)
    # An imported product that was split ties further products to these.
    are_alone = {pk for each in members.values() for pk in each if pk} == {
        offer[0] for offer in offers.values()
    }
    if are_apart and are_alone and _ask_anew_if_unlinked(members):
        return
    kept = {decision.detail[KEPT] for decision in decisions if KEPT in decision.detail}
    regroup(offer_ids=offer_ids, cause=_cause(decisions), answer=Answer(decisions[0].pk, kept))


def _ask_anew_if_unlinked(members: Mapping[int, Membership]) -> bool:
    """A "different" between whole products that no score ties to another can move no offer."""
    rules, offer_ids = Rules(), id_array(members)
    pairs = PairTable.touching(offer_ids)
    lefts, rights = (side.tolist() for side in split_keys(pairs.keys[rules.may_merge(pairs)]))
    product_of = {offer: each.product for offer, each in members.items()}
    if [*map(product_of.get, lefts)] != [*map(product_of.get, rights)]:
        return False
    require_locked(members, pairs)
    refresh_questions(offer_ids=offer_ids, pairs=pairs, rules=rules)
    return True


def _seen_as_one(
    decisions: Sequence[Decision], members: Mapping[int, Membership]
) -> dict[int, dict[int, int]]:
    """For each item that a curator answered "same", the offers that it showed, and their products.

    Of a product that these decisions part, only the judged offer counts.
    """
    sides, seen = by_product(members), {}
    products = [[members[offer].product for offer in pair_of(each.item)] for each in decisions]
    parted = {
        one
        for decision, (one, other) in zip(decisions, products, strict=True)
        if one == other and decision.verdict != names.SAME
    }
    for decision, (one, other) in zip(decisions, products, strict=True):
        if decision.verdict != names.SAME or decision.source == Source.FILE:
            continue
        shown = set(pair_of(decision.item))
        if one != other or decision.source == Source.APPEAL:
            shown.update(*(sides[product] for product in {one, other} - parted))
        else:
            shown.update(*_sides_seen(decision, sides[one], sides[other]))
        if len(shown) > 2:
            seen[decision.item_id] = {offer: members[offer].product for offer in shown}
    return seen


def _sides_seen(
    decision: Decision, one: list[int], other: list[int]
) -> tuple[list[int], list[int]]:
    """Two whole products, or the two sides of one that seemed mixed."""
    if not _is_from_desk(decision):
        return [], []
    return sides_of(decision.item, set(one)) if one == other else (one, other)


def _is_from_desk(decision: Decision) -> bool:
    return decision.source == Source.CURATOR and names.BY_HAND not in decision.detail


def _replace_earlier(decision: Decision) -> list[DisplacedJudgement]:
    """Set aside what the answer contradicts, if the curator was shown just that and asked to."""
    if names.REPLACE not in decision.detail or decision.curator is None:
        return []
    require_whole(membership.LOCK)  # what it sets aside may lie anywhere
    found = contradiction_of(*pair_of(decision.item))
    if found is None or found.verdict != decision.verdict:
        return []
    if found.seal != decision.detail[names.REPLACE]:
        raise Refused(_("The offers or the decisions about them changed meanwhile. Look again."))
    return displacing.set_aside(
        found.clashes, found.decisions, curator=decision.curator, source=Source.CURATOR
    )


def revert_decision(decision: Decision) -> None:
    """The pair goes back to how it stood, and waits there for a new answer."""
    undo = decision.superseded_by
    identity_changed = undo.source == Source.SYSTEM
    if names.BY_HAND in decision.detail and not identity_changed:
        _revert_arrangement(decision)
        return
    left, right = pair_of(decision.item)
    judgement = Judgement.objects.get(left=left, right=right)
    judgement.delete()
    Question.objects.create(
        left_id=left,
        right_id=right,
        vetoed=identity_changed or not judgement.were_together,
        reopened=True,
        audited_probability=None if identity_changed else judgement.audited_probability,
    )
    if identity_changed:
        regroup(offer_ids={left, right}, cause=_cause([undo]))
    else:
        offer_ids = {left, right, *displacing.restore(judgement.displaced_id)}
        regroup_without([decision], offer_ids=offer_ids, cause=_cause([undo]))


def regroup_without(
    undone: Sequence[Decision], *, offer_ids: Collection[int], cause: Cause
) -> None:
    """Part what rested on these decisions, which were given as one and have been undone."""
    same = [decision.item_id for decision in undone if decision.verdict == names.SAME]
    must_links.unlink(same)
    if undone:
        lapse_merges_resting_on(undone[0])
    # One that was set aside and came back has a new key. Its moves name the first.
    dates = {(decision.item_id, decision.created_at) for decision in undone}
    rows = Decision.objects.filter(item__among=[decision.item_id for decision in undone])
    keys = [row[2] for row in rows.values_list("item", "created_at", "pk") if row[:2] in dates]
    regroup(offer_ids=offer_ids, cause=cause, undone=keys)


def _revert_arrangement(decision: Decision) -> None:
    """All of a merge or split that was undone at once. Nobody asked, so no question comes back."""
    batch = given_with(decision).filter(superseded_by__isnull=False)
    # An item that was answered again since has a later decision than this one's undoing.
    later = Decision.objects.filter(item=OuterRef("item"), pk__gt=OuterRef("superseded_by"))
    reopened = batch.filter(~Exists(later), item__status=Status.OPEN)
    pairs = {
        (pair["left"], pair["right"]) for pair in reopened.values_list("item__payload", flat=True)
    }
    offer_ids = {offer for pair in pairs for offer in pair}
    rows = rows_touching(Judgement.objects.all(), offer_ids, "displaced")
    if not (judged := {(left, right): pk for left, right, pk in rows if (left, right) in pairs}):
        return
    displacing.forget(judged)
    withdraw(kind=names.QUEUE, keys=[item_key(*pair) for pair in judged])
    displacements = list(filter(None, judged.values()))
    # Where a batch is undone one decision at a time, all waits for the last: some of a split's
    # decisions would cut the product in a way that nobody chose.
    if rest := in_force().filter(batch=decision.batch).last():
        if displacements:
            left, right = pair_of(rest.item)
            Judgement.objects.filter(left=left, right=right).update(displaced=displacements[-1])
        return
    undone = list(batch.filter(~Exists(later)).select_related("item"))
    restored: set[int] = set()
    for displacement in displacements:
        restored = displacing.restore(displacement, beside=restored)
    offer_ids = {offer for each in undone for offer in pair_of(each.item)} | restored
    regroup_without(undone, offer_ids=offer_ids, cause=_cause([decision.superseded_by]))


def reconsider_reused_ids(
    *, identity: dict[int, list[str]], replaced: Collection[int], cause: Cause
) -> None:
    """Decisions about a product that an id no longer names go back to review.

    `identity` has the title and barcode of each changed offer; `replaced` are those known
    to be another product.
    """
    release_offers(offer_ids=replaced, cause=cause)
    for batch in batches(replaced):
        touching = Q(left__in=batch) | Q(right__in=batch)
        CannotLink.objects.filter(touching).delete()
        MustLink.objects.filter(offer__in=batch).delete()
        FrozenOffer.objects.filter(offer__in=batch).delete()
        # Until they are scored again, the old product's scores must not pull them back in.
        Pair.objects.filter(touching).update(probability=0, text=RULED_OUT)
        OfferState.objects.filter(offer__in=batch).update(is_new=True, grouped=False)
    reopen_outdated(identity)


def reopen_outdated(identity: Mapping[int, Sequence[str]]) -> None:
    """Ask again about pairs that were judged when one of these offers was another product."""
    outdated = [
        item_key(left, right)
        for left, right, judged in rows_touching(Judgement.objects.all(), identity, "identity")
        if any(
            offer in identity and is_other_product(before, identity[offer])
            for offer, before in zip((left, right), judged, strict=True)
        )
    ]
    reopen(kind=names.QUEUE, keys=outdated)


def _cause(decisions: Sequence[Decision]) -> Cause:
    return Cause.decided(decisions[0].pk, decisions[-1].pk)
