"""Stores an edit of the tree, and starts the offers on their way."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext

from access.services import set_departments
from catalog import topics
from catalog.categories.filing import Filing, Rule
from catalog.models import Category, CategoryName, FormerPath, Offer, SplitRule, TreeChange
from catalog.photos.linking import IMPORT_LOCK
from catalog.policies import services as policies
from catalog.products import membership
from catalog.taxonomy import JOB, refiling, reverts
from catalog.taxonomy.draft import Draft, Edit
from catalog.taxonomy.followers import follow_restoring
from catalog.taxonomy.previews import seal_of
from common.bulk import BATCH_SIZE, batches, update_rows
from common.errors import Refused
from jobs import outbox
from jobs.locks import lock
from jobs.services import request_job

_FIELDS = ("name", "path", "external_id", "origin", "is_retired")


class Keys(dict[int, int]):
    """The stored key for each key of a draft."""

    def __missing__(self, key: int) -> int:
        return key


@transaction.atomic
def apply(edit: Edit, *, by: policies.Author | None = None, seal: str | None = None) -> None:
    """Change the tree. With a preview's `seal`, only if the edit still does what that showed."""
    # In an import's order. An import reads the tree once.
    lock(IMPORT_LOCK)
    draft = Draft.of(edit)
    if seal is not None and seal != seal_of(draft):
        raise Refused(gettext("The tree has changed since the preview. Look at it again."))
    lock(membership.LOCK)
    reverts.note(draft, author=(by or policies.command_line()).name)
    keys = _save_nodes(draft)
    _save_former_paths(draft)
    _save_policies(draft, keys, by)
    _save_rules(draft, keys)
    _pass_on_names(draft, keys)
    if draft.revert.change:
        _save_revert(draft, keys)
    for user, departments in draft.new_departments().items():
        set_departments(user=user, category_ids=[keys[key] for key in departments])
    _start_refiling(draft)
    for batch in batches(keys[node.key] for node in draft.changed()):
        outbox.publish(topics.CATEGORIES_CHANGED, {"category_ids": batch})


def _save_nodes(draft: Draft) -> Keys:
    changed = draft.changed()
    # All are retired for a moment, so that two can swap their paths or ids.
    for batch in batches(node.key for node in changed if node.key > 0):
        Category.objects.filter(pk__in=batch).update(is_retired=True)
    new = {node.key: Category(is_retired=True) for node in changed if node.key < 0}
    Category.objects.bulk_create(new.values(), batch_size=BATCH_SIZE)
    keys = Keys({key: category.pk for key, category in new.items()})
    rows = (
        (keys[n.key], n.parent and keys[n.parent], *(getattr(n, name) for name in _FIELDS))
        for n in changed
    )
    update_rows(Category, ("parent_id", *_FIELDS), rows)
    return keys


def _save_former_paths(draft: Draft) -> None:
    given_up = {
        old.path.lower(): FormerPath(path=old.path, category_id=node.key)
        for node in draft.changed()
        if (old := draft.before.nodes.get(node.key))
        and (node.is_retired or old.path.lower() != node.path.lower())
    }
    # A path belongs to the category that had it last.
    taken = given_up.keys() | {node.path.lower() for node in draft.below(None)}
    stale = [
        pk for pk, path in FormerPath.objects.values_list("pk", "path") if path.lower() in taken
    ]
    for batch in batches(stale):
        FormerPath.objects.filter(pk__in=batch).delete()
    FormerPath.objects.bulk_create(given_up.values(), batch_size=BATCH_SIZE)


def _save_policies(draft: Draft, keys: Keys, by: policies.Author | None) -> None:
    for key in sorted(filter(None, {*draft.before.policies, *draft.policies})):
        old, new = draft.before.policies.get(key, {}), draft.policies.get(key, {})
        if old != new:
            category = Category.with_retired.get(pk=keys[key])
            policies.clear_policies(names=old.keys() - new.keys(), category=category, by=by)
            values = {name: value for name, value in new.items() if old.get(name) != value}
            policies.set_policies(values=values, category=category, by=by)


def _save_rules(draft: Draft, keys: Keys) -> None:
    if draft.rules == draft.before.rules:
        return
    SplitRule.objects.all().delete()
    SplitRule.objects.bulk_create(
        SplitRule(category_id=category, part_id=keys[part], words=words)
        for category, part, words in draft.rules
    )
    # What a curator filed there is split once, now. A later correction outranks the words.
    rules = [Rule(category, keys[part], words) for category, part, words in draft.splits()]
    filing = Filing.load()
    corrected = Offer.objects.filter(corrected_category__in={rule.category for rule in rules})
    placed = refiling.placings(corrected, filing, corrections=Filing(filing.successors, rules))
    for batch in batches([each for each in placed if each.new != each.old]):
        refiling.store(batch)


def _pass_on_names(draft: Draft, keys: Keys) -> None:
    """A name that is mapped to a split category stays so, for its words go on sorting offers."""
    filing = draft.filing()
    passed = {node.key for node in draft.retired()} - {rule.category for rule in draft.rules}
    names = CategoryName.objects.values_list("pk", "category")
    heirs = ((pk, filing.current(category)) for pk, category in names if category in passed)
    update_rows(CategoryName, ["category_id"], [(pk, keys[heir]) for pk, heir in heirs if heir])


def _save_revert(draft: Draft, keys: Keys) -> None:
    back = draft.revert
    left = Offer.objects.filter(pk__among=back.sent_to).values("sent_category")
    Category.objects.filter(pk__in=left).update(lost_offers=True)
    update_rows(Offer, ["sent_category_id"], [(pk, keys[k]) for pk, k in back.sent_to.items()])
    update_rows(CategoryName, ["category_id"], back.names.items())
    update_rows(Offer, ["corrected_category_id"], back.corrections.items())
    change = TreeChange.objects.get(pk=back.change or 0)
    follow_restoring(change.replaced["followers"], draft.before.filing())
    change.reverted_at, change.replaced = timezone.now(), {}
    change.save()


def _start_refiling(draft: Draft) -> None:
    holds_offers = Exists(Offer.objects.filter(category=OuterRef("pk")))
    # A moved category inherits other policies and has other kin, so its offers are scored again.
    for batch in batches(draft.moved()):
        Category.objects.filter(holds_offers, pk__in=batch).update(refiled_up_to=0)
    for batch in batches(draft.emptied() | {node.key for node in draft.restored()}):
        Category.with_retired.filter(pk__in=batch).update(refiled_up_to=0)
    if refiling.has_work():
        request_job(kind=JOB)
