from django import template

register = template.Library()

MOST_SHOWN = 4


@register.filter
def beside(value: str, other: str) -> str:
    """A policy's value beside another. Of a long list, only entries that the other one lacks."""
    entries, others = value.split(","), set(other.split(","))
    if max(len(entries), len(others)) <= MOST_SHOWN:
        return ", ".join(entries)
    own = [entry for entry in entries if entry not in others][:MOST_SHOWN]
    return ", ".join(own if own == entries else [*own, "…"])
