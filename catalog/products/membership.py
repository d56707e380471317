"""Everything that changes which product an offer is in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catalog import topics
from catalog.models import Move, Offer, Product, new_public_id
from catalog.products.choices import hand_over
from catalog.products.ids import Claim, choose_heirs, choose_ids
from common.bulk import batches, insert_rows, reserve_keys, rows_among, update_rows
from jobs import outbox
from jobs.locks import lock

LOCK = "catalog.products"


@dataclass(frozen=True)
class Cause:
    """What moved an offer: the kind of actor, and which run, decision or file it was."""

    source: Literal["run", "decision", "import", "revert"]
    reference: str = ""
    run: int | None = None
    first_decision: int | None = None
    last_decision: int | None = None
    reverted_import_id: int | None = None

    @classmethod
    def decided(cls, *decisions: int) -> "Cause":
        return cls("decision", first_decision=decisions[0], last_decision=decisions[-1])


class Membership(NamedTuple):
    product: int
    imported_product: int | None


@transaction.atomic
def apply_groups(*, groups: Sequence[Sequence[int]], cause: Cause) -> int:
    """Make each group of offers one product, and return how many offers moved.

    Between them the groups must hold every offer of each product, and of each imported product,
    that they touch. Hold LOCK from the moment of planning them.
    """
    lock(LOCK)
    groups = [group for group in groups if group]
    members = _whole_products([offer for group in groups for offer in group])
    products = [{members[offer].product for offer in group} for group in groups]
    if sum(map(len, products)) == len(set().union(*products)) == len(groups):
        return 0
    return assign_ids(groups=groups, members=members, cause=cause)


def leave_ids_with(claims: Mapping[int, int], *, groups: Sequence[Sequence[int]]) -> None:
    """Before `apply_groups`: let each id stay with the group that has most offers claiming it.

    An offer can claim its product's id, or one that redirects there. The caller holds LOCK.
    """
    groups = [group for group in groups if any(offer in claims for offer in group)]
    if not groups:
        return
    members = related_memberships(memberships(offer for group in groups for offer in group))
    issued, redirects = _issued_ids(members)
    claimants, imported = defaultdict(list), defaultdict(list)
    for offer, product in claims.items():
        if product in redirects and (redirects[product] or product) == members[offer].product:
            claimants[product].append(offer)
    for offer, membership in members.items():
        if membership.imported_product in claimants:
            imported[membership.imported_product].append(offer)
    # An imported id names its imported offers, and never goes to a part without any.
    claiming = {
        product: [o for o in imported[product] if claims.get(o) == product]
        if imported[product]
        else offers
        for product, offers in claimants.items()
    }
    founders = {claim.product: claim.founder for claim in issued}
    heirs = choose_heirs(
        groups=groups, founders=founders, claimants={p: o for p, o in claiming.items() if o}
    )
    founders |= heirs

    # Nor may an offer that changes product rename the other, with an old id of its own.
    group_of = {offer: position for position, group in enumerate(groups) for offer in group}
    sizes = [Counter(members[offer].product for offer in group) for group in groups]
    for product, left in redirects.items():
        founder = founders[product]
        if left and left in claimants and product not in claimants and founder in group_of:
            found, heir = sizes[group_of[founder]], founders[left]
            others = (other for other in found if other != left and found[other] >= found[left])
            if heir and any(other > product for other in others):
                heirs[product] = heir
    update_rows(Product, ["founder_id"], heirs.items())


@transaction.atomic
def release_offers(*, offer_ids: Iterable[int], cause: Cause) -> int:
    """Let offers that have become other products leave their products, each under a new id.

    Their earlier ids stay with the offers left behind. Where none is left, the oldest of the
    leaving offers keeps the product, so that no id comes to name nothing.
    """
    lock(LOCK)
    asked = memberships(offer_ids)
    members = related_memberships(asked)
    groups: list[list[int]] = []
    heirs: dict[int, int] = {}
    for offers in by_product(members).values():
        staying = [offer for offer in offers if offer not in asked] or offers[:1]
        leaving = [offer for offer in offers if offer in asked and offer != staying[0]]
        groups += [staying, *([offer] for offer in leaving)]
        heirs |= dict.fromkeys(leaving, staying[0])
    hand_over(asked, heirs)
    if not heirs:
        return 0

    for batch in batches(heirs):
        founded = Product.objects.filter(founder__in=batch).values_list("pk", "founder_id")
        update_rows(Product, ["founder_id"], [(pk, heirs[founder]) for pk, founder in founded])
    _hand_over_imported_ids(heirs, members)
    return assign_ids(groups=groups, members=memberships(members), cause=cause)


def _hand_over_imported_ids(heirs: Mapping[int, int], members: Mapping[int, Membership]) -> None:
    """Take leaving offers out of their imported products, without leaving any of those empty."""
    staying = {offer: m.imported_product for offer, m in members.items() if offer not in heirs}
    in_use = set(staying.values())
    changes: dict[int, int | None] = {}
    orphaned = {}
    for offer, heir in heirs.items():
        imported = members[offer].imported_product
        if imported is None:
            continue
        changes[offer] = None
        if imported in in_use:
            continue
        if staying[heir] is None and imported == members[heir].product:
            changes[heir] = imported
        else:
            orphaned[imported] = heir
    update_rows(Offer, ["imported_product_id"], changes.items())
    update_rows(Product, ["founder_id"], orphaned.items())


def assign_ids(
    *, groups: Sequence[Sequence[int]], members: Mapping[int, Membership], cause: Cause
) -> int:
    """Write the ids and redirects that these groups should have. The caller holds LOCK."""
    claims, redirects = _issued_ids(members)
    imported_as = {o: m.imported_product for o, m in members.items() if m.imported_product}
    choice = choose_ids(groups=groups, claims=claims, imported_as=imported_as)
    nameless = [min(g) for g, kept in zip(groups, choice.survivors, strict=True) if kept is None]
    founded = iter(create_products(nameless))
    survivors = [kept or next(founded) for kept in choice.survivors]

    moves = [
        (offer, members[offer].product, survivor)
        for group, survivor in zip(groups, survivors, strict=True)
        for offer in group
        if members[offer].product != survivor
    ]
    targets = {
        product: None if survivors[home] == product else survivors[home]
        for product, home in choice.homes.items()
    }
    stirred = {product for move in moves for product in move[1:]}
    stirred.update(product for product, to in targets.items() if to != redirects[product])
    sizes = {survivor: len(group) for group, survivor in zip(groups, survivors, strict=True)}
    update_rows(
        Product,
        ["redirect_to_id", "size"],
        [(p, targets.get(p, redirects.get(p)), sizes.get(p, 0)) for p in sorted(stirred)],
    )
    _record(moves, cause)
    return len(moves)


def create_products(founders: Sequence[int]) -> list[int]:
    """A product with a new id for each of these offers, which the transaction may store later."""
    keys = reserve_keys(Product, len(founders))
    rows = [(pk, new_public_id(), False, offer) for pk, offer in zip(keys, founders, strict=True)]
    insert_rows(Product, ["id", "public_id", "imported", "founder_id"], rows)
    return keys


def product_ids(public_ids: Iterable[str]) -> dict[str, int]:
    return dict(rows_among(Product.objects.values_list("public_id", "pk"), "public_id", public_ids))


def memberships(offer_ids: Iterable[int]) -> dict[int, Membership]:
    found: dict[int, Membership] = {}
    for batch in batches(offer_ids):
        found |= _memberships(Q(pk__among=batch))
    return found


def related_memberships(members: Mapping[int, Membership]) -> dict[int, Membership]:
    """These offers and all that share a product or imported product with them, however far."""
    found = dict(members)
    seen: set[int] = set()
    while unseen := _products_of(found.values()) - seen:
        found |= offers_of_products(unseen)
        seen |= unseen
    return found


def offers_of_products(products: Iterable[int]) -> dict[int, Membership]:
    found: dict[int, Membership] = {}
    for batch in batches(products):
        found |= _memberships(Q(product__among=batch) | Q(imported_product__among=batch))
    return found


def by_product(members: Mapping[int, Membership]) -> dict[int, list[int]]:
    """The offers of each product, oldest first."""
    offers = defaultdict(list)
    for offer in sorted(members):
        offers[members[offer].product].append(offer)
    return offers


def _memberships(condition: Q) -> dict[int, Membership]:
    rows = Offer.objects.filter(condition).values_list("pk", "product_id", "imported_product_id")
    return {offer: Membership(product, imported) for offer, product, imported in rows}


def _products_of(members: Iterable[Membership]) -> set[int]:
    return {product for membership in members for product in membership if product is not None}


def _whole_products(offer_ids: Collection[int]) -> dict[int, Membership]:
    members = memberships(offer_ids)
    if len(members) != len(offer_ids):
        raise ValueError("The groups name an offer twice, or one that does not exist.")
    if left_out := offers_of_products(_products_of(members.values())).keys() - members.keys():
        raise ValueError(f"The groups leave out offer {min(left_out)} of a product they touch.")
    return members


def _issued_ids(members: Mapping[int, Membership]) -> tuple[list[Claim], dict[int, int | None]]:
    """Every id that belongs with these offers, and where each redirects now."""
    columns = Product.objects.values_list("pk", "founder_id", "imported", "redirect_to_id")
    rows = list(rows_among(columns, "founder", members))
    others = _products_of(members.values()) - {row[0] for row in rows}
    rows += rows_among(columns, "pk", others)

    # An id without a founder that no imported offer holds could follow nothing: it adopts one.
    imported = {membership.imported_product for membership in members.values()}
    adrift = {row[0] for row in rows if row[1] is None and row[0] not in imported}
    adopted = {pk: offers[0] for pk, offers in by_product(members).items() if pk in adrift}
    update_rows(Product, ["founder_id"], adopted.items())

    claims = [Claim(pk, adopted.get(pk, founder), flag) for pk, founder, flag, _ in rows]
    return claims, {row[0]: row[3] for row in rows}


def _record(moves: Sequence[tuple[int, int, int]], cause: Cause) -> None:
    why = {**vars(cause), "created_at": timezone.now()}
    for batch in batches(moves):
        update_rows(Offer, ["product_id"], [(offer, to) for offer, _, to in batch])
        insert_rows(
            Move,
            ["offer_id", "from_product_id", "to_product_id", *why],
            [(*move, *why.values()) for move in batch],
        )
        changed = sorted({product for move in batch for product in move[1:]})
        who = {"by_curator": True} if cause.source == "decision" else {}
        outbox.publish(topics.PRODUCTS_CHANGED, {"product_ids": changed, **who})
        outbox.publish(topics.OFFERS_REGROUPED, {"moves": batch})
