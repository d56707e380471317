from django import template
from django.db.models import Value

from catalog.models import Policy
from catalog.policies import pause
from matcher.models import Run

register = template.Library()


@register.simple_tag
def automation_stops() -> set[str]:
    """Of "paused" and "held", those that hold. One query, as every page asks."""
    paused = Policy.objects.filter(name=pause.POLICY, category=None, value="true")
    held = Run.objects.filter(status=Run.Status.AWAITS_APPROVAL)
    rows = paused.values_list(Value("paused")).union(held.values_list(Value("held")))
    return {stop for (stop,) in rows}
