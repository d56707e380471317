"""Changing the category tree as its commands do."""

import io
from functools import partial

from catalog.models import Category
from catalog.taxonomy import operations, previews, refiling, saving
from feeds import taxonomy


def edit(operation, **given):
    return partial(getattr(operations, operation), **given)


def tree_file(text):
    return partial(taxonomy.import_tree, listed=taxonomy.read_tree(io.BytesIO(text.encode())))


def carry_out(change):
    preview = previews.preview(change)
    saving.apply(change, seal=preview.seal)
    refiling.refile_offers()
    return preview


def do(operation, **given):
    return carry_out(edit(operation, **given))


def tree():
    return dict(Category.objects.values_list("path", "external_id"))
