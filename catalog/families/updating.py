"""Brings the stored families around some products up to date. Only the publisher calls it."""

from collections.abc import Callable, Collection, Mapping

from catalog import topics
from catalog.families.evidence import Region
from catalog.families.grouping import (
    TITLE,
    Evidence,
    Values,
    axes_of,
    choose_ids,
    group_products,
    of_one_model,
    title_value,
)
from catalog.families.selectors import values_of
from catalog.models import Product, Variant, new_public_id
from catalog.records.composing import ProductRecord
from common.bulk import put_rows, rows_among
from jobs import outbox

_STORED = ("id", "family", "former_family", "attributes", "axes")


def update_families(
    product_keys: Collection[int],
    *,
    compose: Callable[[Collection[int]], Mapping[int, ProductRecord]],
    live: Callable[[int | None], bool],
) -> set[int]:
    """Returns the products whose family or axes have changed."""
    region = Region.around(product_keys)
    rows, on_sale = region.rows, region.linked & region.categories.keys()
    if not on_sale and not rows:
        return set()
    values: dict[int, Values] = {
        key: values_of(rows[key].attributes)
        for key in on_sale.difference(product_keys)
        if key in rows and rows[key].attributes
    }
    for key, record in compose(on_sale - values.keys()).items():
        titles = [offer.title for offer in record.voters]
        values[key] = record.values | {TITLE: title_value(record.title.text, titles)}

    acts = [act for _, act in sorted(region.acts.values(), key=lambda each: -each[0])]
    by_sellers = (of_one_model(group, values) for _, group in sorted(region.groups.items()))
    evidence = Evidence(acts, [*sorted(region.answered), *by_sellers], list(region.alike))
    # A product in shadow must change nothing in one that is live.
    groups = [
        group
        for wanted in (True, False)
        for group in group_products(
            {k: own for k, own in values.items() if live(region.categories[k]) == wanted}, evidence
        )
    ]

    stated = [*evidence.stated, *(side for act in acts if len(act) == 1 for side in act)]
    placed: dict[int, tuple[str, Values]] = {}
    for group, family in zip(groups, choose_ids(groups, _claims(rows)), strict=True):
        own = [some for some in stated if not set(group).isdisjoint(some)]
        axes = axes_of({key: values[key] for key in group}, own)
        family = family or "F" + new_public_id()[1:]
        placed |= {key: (family, axes[key]) for key in group}
    return _store(rows, values, placed)


def _claims(rows: Mapping[int, Variant]) -> list[dict[int, str]]:
    """The ids that products have, those of the products merged into them, and those they had."""
    present = {key: row.family for key, row in rows.items() if row.family}
    merged = Product.objects.filter(pk__among=present).exclude(redirect_to=None)
    inherited = {target: present[key] for key, target in merged.values_list("pk", "redirect_to")}
    former = {key: row.former_family for key, row in rows.items() if row.former_family}
    elsewhere = Variant.objects.values_list("family", flat=True)
    taken = set(rows_among(elsewhere, "family", {*former.values()} - {*present.values()}))
    return [present, inherited, {key: name for key, name in former.items() if name not in taken}]


def _store(
    rows: Mapping[int, Variant],
    values: Mapping[int, Values],
    placed: Mapping[int, tuple[str, Values]],
) -> set[int]:
    written, changed, loosened = [], set(), []
    for key in sorted({*rows, *values}):
        row, (family, axes) = rows.get(key) or Variant(id=key), placed.get(key, ("", {}))
        had, attributes = values_of(row.axes), values.get(key, {})
        if (family, axes) != (row.family, had):
            changed.add(key)
            if row.family and (family != row.family or not had.items() <= axes.items()):
                loosened.append(key)
        if key in changed or attributes != values_of(row.attributes):
            former = row.family if row.family not in ("", family) else row.former_family
            written.append((key, family, former, dict(attributes), dict(axes)))
    put_rows(Variant, _STORED, written)
    if changed:
        outbox.publish(
            topics.FAMILIES_CHANGED, {"product_ids": sorted(changed), "loosened": loosened}
        )
    return changed
