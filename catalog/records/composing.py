"""Composes the records of a batch of products. A field is worked out when it is first asked for,
and what it needs from the database is then read for the whole batch.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from catalog.attributes.barcodes import is_isbn
from catalog.attributes.names import AXES
from catalog.attributes.reading import Origin, Stated, read_attributes
from catalog.attributes.values import Value, conflict, read_value
from catalog.categories.paths import SEPARATOR
from catalog.models import Category, Offer, Photo
from catalog.policies.services import PolicyBook
from catalog.products import choices
from catalog.products.choices import Chosen, chosen_for
from catalog.records import barcodes, brands, gallery, texts
from catalog.records.gallery import Look, Shown
from catalog.records.rules import OWN_SHOP, RecordRules
from catalog.records.votes import Field, Option, gather, settle
from catalog.taxonomy.category_names import outside_imported_tree

# What is read of an offer here. Load its seller, category and photo with it.
OFFER_COLUMNS = (
    *("product", "seller", "title", "description", "brand", "gtin", "mpn", "attributes"),
    *("category", "corrected_category", "photo", "photo_is_wrong", "rejected_photo"),
    *("withdrawn_at", "is_reverted", "item_group_id"),
)
# Of a product with more offers, the texts of its best sources and oldest offers are read.
MOST_VOTERS = 100
MOST_ATTRIBUTES = 100
MANY_OFFERS = 4
# What a vote loses for not coming from a column. It settles ties.
_DOUBT = {Origin.COLUMN: 0, Origin.TITLE: 0.1, Origin.DESCRIPTION: 0.2}

# Higher packages add theirs: each gives words that say nothing about a product.
SALES_TALK_FINDERS: list[Callable[[], Collection[str]]] = []


@dataclass(frozen=True)
class Published:
    """What a product shows now."""

    texts: Mapping[str, str] = field(default_factory=dict)  # by the field's name
    barcodes: Sequence[str] = ()
    photos: Sequence[str] = ()  # their hashes


class Composer(Mapping[int, "ProductRecord"]):
    """Each product's offers come in the order of `product_offers`."""

    def __init__(
        self,
        offers: Mapping[int, Sequence[Offer]],
        policies: PolicyBook,
        *,
        published: Mapping[int, Published],
        live: Callable[[int | None], bool] = lambda _: True,
    ) -> None:
        self.policies, self._live = policies, live
        self._rules: dict[int | None, RecordRules] = {}
        nothing = Published()
        self._records = {
            key: ProductRecord(key, own, published.get(key, nothing), self)
            for key, own in offers.items()
        }
        self.offers = [offer for record in self._records.values() for offer in record.offers]

    def __getitem__(self, key: int) -> "ProductRecord":
        return self._records[key]

    def __iter__(self) -> Iterator[int]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def rules(self, category_id: int | None) -> RecordRules:
        if category_id not in self._rules:
            self._rules[category_id] = RecordRules.of(self.policies, category_id)
        return self._rules[category_id]

    @cached_property
    def chosen(self) -> defaultdict[int, Chosen]:
        return chosen_for(self._records)

    @cached_property
    def unmapped(self) -> set[int]:
        return outside_imported_tree()

    @cached_property
    def learned_talk(self) -> set[str]:
        return {word for find in SALES_TALK_FINDERS for word in find()}

    @cached_property
    def spellings(self) -> dict[str, str]:
        return brands.usual_spellings({brands.brand_key(o.brand) for o in self.offers} - {""})

    @cached_property
    def holders(self) -> Mapping[str, barcodes.Holders]:
        return barcodes.holders_of({offer.gtin for offer in self.offers} - {""}, self._live)

    @cached_property
    def further_photos(self) -> Mapping[int, list[Photo]]:
        return gallery.further_photos([o for record in self.values() for o in record.voters])

    @cached_property
    def looks(self) -> dict[int, Look]:
        further = (photo.pk for photos in self.further_photos.values() for photo in photos)
        return gallery.looks_of({*further, *filter(None, (o.photo_id for o in self.offers))})


class ProductRecord:
    def __init__(
        self, key: int, offers: Sequence[Offer], published: Published, batch: Composer
    ) -> None:
        self.key, self._published, self._batch = key, published, batch
        # A product that is off sale is still shown to curators.
        self.offers = [offer for offer in offers if _is_shown(offer)] or offers

    @cached_property
    def rules(self) -> RecordRules:
        return self._batch.rules(self.category.pk if self.category else None)

    @cached_property
    def voters(self) -> list[Offer]:
        return sorted(self.offers, key=self.rules.rank)[:MOST_VOTERS]

    @cached_property
    def category(self) -> Category | None:
        winner = self.filing.winner
        return winner.offers[0].category if winner else None

    @cached_property
    def filing(self) -> Field:
        """A seller who files it higher up in the tree half agrees with one who is more precise."""
        ranks = self._batch.rules(next((o.category_id for o in self.offers if o.category), None))
        options = gather(
            (
                (offer, Value(str(offer.category_id), offer.category.path))
                for offer in self.offers
                if offer.category and offer.category_id not in self._batch.unmapped
            ),
            lambda offer: OWN_SHOP - 1 if offer.corrected_category_id else ranks.rank(offer),
        )
        votes = {option.text + SEPARATOR: option.score for option in options}
        for option in options:
            option.score += sum(n for path, n in votes.items() if option.text.startswith(path)) / 2
        settled = self._settle(choices.CATEGORY, options)
        # A chosen category counts for as long as an offer is filed there.
        return settled if settled.winner else settle(choices.CATEGORY, options, published=None)

    @cached_property
    def title(self) -> Field:
        talk = self.rules.sales_talk
        titles = ((o, texts.without_sales_talk(o.title, talk)) for o in self.voters)
        options = gather(((o, Value(text, text)) for o, text in titles), self.rules.rank)
        if len(options) > 1:
            texts.score_titles(options, talk, self._batch.learned_talk)
        return self._settle(choices.TITLE, options, to_beat=texts.title_to_beat)

    @cached_property
    def description(self) -> Field:
        said = (o for o in self.voters if o.description and o.description != o.title)
        said = (o for o in said if o.seller.is_own or not texts.has_contact(o.description))
        options = gather(((o, Value(o.description, o.description)) for o in said), self.rules.rank)
        if len(options) > 1:
            texts.score_descriptions(options, self.title.text)
        return self._settle(choices.DESCRIPTION, options)

    @cached_property
    def brand(self) -> Field:
        named = ((offer, brands.brand_key(offer.brand)) for offer in self.voters)
        options = gather(((o, Value(key, o.brand)) for o, key in named if key), self.rules.rank)
        is_ranked = len(self.rules.ranks) > 1
        for option in options:
            if option.rank != OWN_SHOP and not (is_ranked and option.rank < self.rules.ranks["*"]):
                option.text = self._batch.spellings.get(option.key, option.text)
                option.spellings[option.text] += 1
        return self._settle(choices.BRAND, options)

    @cached_property
    def barcode_options(self) -> list[Option]:
        coded = ((offer, Value(offer.gtin, offer.gtin)) for offer in self.offers if offer.gtin)
        return gather(coded, self.rules.rank)

    @cached_property
    def barcodes(self) -> list[str]:
        if choice := self.chosen.in_force.get(choices.BARCODES):
            return choice.value.split()
        if not (options := self.barcode_options):
            return []
        published, ended = self._published.barcodes, self.chosen.ended.get(choices.BARCODES)
        if ended and ended.value.split() == published:
            published = ended.replaced.split()
        found = barcodes.trusted(options, self._batch.holders, published=published)
        return sorted(option.key for option in found)

    @cached_property
    def attributes(self) -> dict[str, Field]:
        """By name, also those that are left out for want of agreement, or by a curator."""
        stated: dict[str, list[tuple[Offer, Stated]]] = defaultdict(list)
        is_book = any(is_isbn(offer.gtin) for offer in self.voters if offer.gtin)
        for offer in self.voters:
            for name, each in self.read(offer, is_book=is_book).items():
                stated[name].append((offer, each))
        names = sorted(filter(self.rules.schema.publishes, stated), key=lambda n: -len(stated[n]))
        chosen = [
            name.removeprefix(choices.ATTRIBUTE)
            for name in self.chosen.in_force
            if name.startswith(choices.ATTRIBUTE)
        ]
        wanted = sorted({*names[:MOST_ATTRIBUTES], *chosen})
        return {name: self._attribute(name, stated[name]) for name in wanted}

    @cached_property
    def values(self) -> dict[str, Value]:
        """The attributes that are published."""
        found = {}
        for name, each in self.attributes.items():
            if each.winner:
                found[name] = Value(each.winner.key, each.text)
            elif each.text:
                typed = read_value(name, each.text, unit=None, wanted=None)
                found[name] = Value(typed.key if typed else each.text, each.text)
        return found

    @cached_property
    def photo_options(self) -> list[Shown]:
        return gallery.photos_of(self.voters, self._batch.further_photos)

    @cached_property
    def gallery(self) -> list[Shown]:
        choice, ended = (
            each.get(choices.PHOTO) for each in (self.chosen.in_force, self.chosen.ended)
        )
        if not (choice or self.photo_options):
            return []
        undone = ended.photo.sha256 if ended and ended.photo else ""
        published = self._published.photos
        return gallery.choose_gallery(
            self.photo_options,
            self._batch.looks,
            chosen=choice.photo if choice else None,
            published=published[1:] if undone in published[:1] else published,
            rank=self.rules.rank,
        )

    @property
    def photo(self) -> Photo | None:
        return self.gallery[0].photo if self.gallery else None

    @property
    def chosen(self) -> Chosen:
        return self._batch.chosen[self.key]

    def read(self, offer: Offer, *, is_book: bool = False) -> dict[str, Stated]:
        columns = offer.attributes | {"part_number": offer.mpn} if offer.mpn else offer.attributes
        return read_attributes(
            title=offer.title,
            description=offer.description,
            brand=offer.brand,
            columns=columns,
            is_book=is_book,
            schema=self.rules.schema,
        )

    def _attribute(self, name: str, stated: list[tuple[Offer, Stated]]) -> Field:
        options = gather(((offer, each.value) for offer, each in stated), self.rules.rank)
        if len(options) > 1:
            for option in options:
                option.score -= min(
                    _DOUBT[s.origin] for _, s in stated if s.value.key == option.key
                )
        settled = self._settle(choices.ATTRIBUTE + name, options)
        if not settled.choice and len(stated) == 1 and self._is_stray(*stated[0]):
            settled.winner = None
        # With one seller for 110 V and one for 220 V, either would be a guess.
        if name in AXES and (winner := settled.winner) and not settled.choice:
            rivals = (o for o in settled.others if (o.rank, o.score) == (winner.rank, winner.score))
            is_new = winner.text != self._standing(settled.name, options)
            is_tied = is_new and any(conflict(rival.key, winner.key) for rival in rivals)
            if is_tied or (len(options) > 1 and self._belies_title(winner, stated)):
                settled.winner = None
        return settled

    def _belies_title(self, winner: Option, stated: list[tuple[Offer, Stated]]) -> bool:
        """Other titles are no ground to show "gold" under a title that says "grey"."""
        if any(each.origin is Origin.COLUMN for _, each in stated) or not self.title.winner:
            return False
        best = self.title.winner.offers
        return any(conflict(each.value.key, winner.key) for offer, each in stated if offer in best)

    def _is_stray(self, offer: Offer, stated: Stated) -> bool:
        """Of what one of many titles says, and not the best: it is often a misreading."""
        if stated.origin is not Origin.TITLE or len(self.voters) < MANY_OFFERS:
            return False
        return self.title.winner is None or offer not in self.title.winner.offers

    def _settle(self, name: str, options: list[Option], **how: Callable[[float], float]) -> Field:
        published, choice = self._standing(name, options), self.chosen.in_force.get(name)
        return settle(name, options, published=published, choice=choice, **how)

    def _standing(self, name: str, options: list[Option]) -> str | None:
        """What is published; but in place of a choice that was undone, what that replaced."""
        published = self._published.texts.get(name)
        if ended := self.chosen.ended.get(name):
            keys = (option.key for option in options if published in option.spellings)
            if ended.value in (published or "", *keys):
                return ended.replaced
        return published


def _is_shown(offer: Offer) -> bool:
    return not (offer.withdrawn_at or offer.is_reverted or offer.seller.suspended_at)
