"""Curators keep the offers that were theirs when those go to another category."""

from access.models import User
from catalog.taxonomy.draft import Draft


def new_departments(draft: Draft) -> dict[User, list[int]]:
    """Of those whose departments change."""
    filing, rules, changed = draft.filing(), draft.new_rules(), {}
    for user in User.objects.exclude(departments=[]).order_by("username"):
        # With no successor the key stays, because having no department would mean having all.
        keys = {filing.current(key) or key for key in user.departments}
        for rule in rules:
            had = not keys.isdisjoint(draft.lineage(rule.category))
            if had and keys.isdisjoint(draft.lineage(rule.part)):
                keys.add(rule.part)
        if keys != set(user.departments):
            changed[user] = sorted(keys)
    return changed
