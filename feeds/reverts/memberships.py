"""Which products offers were in before an import, from the moves made since.

An offer's moves are undone from the newest back, as far as the last that a person caused.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Q

from catalog.models import Import, Move, Offer, Product
from catalog.products import membership as products
from catalog.products.membership import Membership
from common.bulk import batches, rows_among


class _Move(NamedTuple):
    pk: int
    offer: int
    origin: int
    destination: int
    source: str
    reference: str
    reverted_import: int | None


class Return(NamedTuple):
    members: dict[int, Membership]
    # The product that each member goes back to. Ids are chosen as ever, and so come back.
    homes: dict[int, int]

    @property
    def groups(self) -> list[list[int]]:
        found = defaultdict(list)
        for offer in sorted(self.homes):
            found[self.homes[offer]].append(offer)
        return list(found.values())


class History:
    """The import made `replaced_offers` other products, so decisions since then do not count."""

    def __init__(self, record: Import, replaced_offers: Collection[int] = ()) -> None:
        self._record, self._replaced_offers = record, replaced_offers
        later = list(Import.objects.filter(pk__gt=record.pk).exclude(revert_ordered_at=None))
        self._later_reverts = {each.pk for each in later}
        self._spans = [(each.moves_after, each.moves_until) for each in (record, *later)]

    def plan_return(self, offer_ids: Collection[int]) -> Return:
        asked = products.memberships(offer_ids)
        moves, stirred = self._moves_around({m.product for m in asked.values()})
        if self._record.kind == Import.Kind.GROUPS:
            stirred |= {m.product for m in asked.values()}
        members = products.related_memberships(products.offers_of_products(stirred))
        homes = {offer: membership.product for offer, membership in members.items()}
        settled: set[int] = set()
        for move in reversed(moves):
            if not self._is_undone(move) or homes.get(move.offer) != move.destination:
                settled.add(move.offer)
            elif move.offer not in settled:
                homes[move.offer] = move.origin
        self._follow_merges(homes, moves)
        self._keep_newcomers(members, homes, asked)
        absent = set(homes.values()) - {m.product for m in members.values()}
        members |= products.related_memberships(products.offers_of_products(absent))
        return Return(members, {o: homes.get(o, m.product) for o, m in members.items()})

    def _is_undone(self, move: _Move) -> bool:
        if move.source == "import":
            is_of_file = any(after < move.pk <= until for after, until in self._spans)
            is_of_groups = self._record.kind == Import.Kind.GROUPS
            return is_of_file or (is_of_groups and move.reference == "decisions kept")
        if move.source == "revert":
            return move.reverted_import in self._later_reverts
        return move.source == "run" or move.offer in self._replaced_offers

    def _moves_around(self, frontier: set[int]) -> tuple[list[_Move], set[int]]:
        """In order. Also the products that exchanged offers with these, however indirectly."""
        columns = "pk", "offer", "from_product", "to_product", "source"
        since = Move.objects.filter(pk__gt=self._record.moves_after).values_list(
            *columns, "reference", "reverted_import"
        )
        moves: set[_Move] = set()
        seen: set[int] = set()
        stirred: set[int] = set()
        while frontier:
            seen |= frontier
            for batch in batches(frontier):
                touching = since.filter(Q(from_product__in=batch) | Q(to_product__in=batch))
                for move in map(_Move._make, touching):
                    moves.add(move)
                    if self._is_undone(move):
                        stirred |= {move.origin, move.destination}
            frontier = stirred - seen
        return sorted(moves), stirred

    def _follow_merges(self, homes: dict[int, int], moves: Iterable[_Move]) -> None:
        """Where a person has since merged an offer's old product, it goes to the merged one."""
        merged = {m.origin: m.destination for m in moves if not self._is_undone(m)}
        redirecting = Product.objects.exclude(redirect_to=None).values_list("pk", flat=True)
        gone = set(rows_among(redirecting, "pk", merged))
        went_with = {m.origin: m.offer for m in moves if not self._is_undone(m)}
        for offer, home in homes.items():
            if home in gone:
                homes[offer] = homes.get(went_with[home], home)

    def _keep_newcomers(
        self, members: dict[int, Membership], homes: dict[int, int], asked: Collection[int]
    ) -> None:
        """Offers that were sent since moved for reasons of their own, and stay with the others."""
        newcomers: set[int] = set()
        leaving = {o for o in asked if o in homes and homes[o] != members[o].product}
        for batch in batches(members):
            offers = Offer.objects.filter(pk__in=batch)
            sent_since = offers.filter(set_at__gt=self._record.arrived_at)
            newcomers.update(sent_since.values_list("pk", flat=True))
            leaving.update(offers.filter(is_reverted=True).values_list("pk", flat=True))
        newcomers -= {*asked, *leaving}
        for offers_now in products.by_product(members).values():
            staying = [offer for offer in offers_now if offer not in leaving]
            votes = Counter(homes[offer] for offer in staying if offer not in newcomers)
            # One that merely changed its price belongs with whoever came from where it did.
            if strangers := [o for o in staying if o in newcomers and homes[o] not in votes]:
                home = votes.most_common(1)[0][0] if votes else homes[strangers[0]]
                homes.update(dict.fromkeys(strangers, home))
