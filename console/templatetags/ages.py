from datetime import datetime, timedelta

from django import template
from django.utils.timesince import timesince

register = template.Library()


@register.filter
def age(moment: datetime) -> str:
    """In one unit: "3 days", where `timesince` would add the hours."""
    return timesince(moment, depth=1)


@register.filter
def lasted_until(start: datetime, end: datetime) -> str:
    """As a stopwatch shows it."""
    return str(timedelta(seconds=round(max((end - start).total_seconds(), 0))))
