"""Reasons as sentences that a storefront can show."""

from typing import NamedTuple

from django.utils.translation import gettext, gettext_noop

from recall.core.graph.network import Network
from recall.core.scoring.reasons import Kind, Reason
from recall.models import Action
from recall.serving.visits import Visit


class Why(NamedTuple):
    """`text`, and its parts for a storefront that words it in another language."""

    kind: str
    text: str
    source_tag: str | None = None
    tag: str | None = None
    source_product: str | None = None
    source_action: str | None = None


_DONE = {
    Action.VIEW.value: gettext_noop("You viewed “%(title)s”"),
    Action.CLICK.value: gettext_noop("You clicked “%(title)s”"),
    Action.CART.value: gettext_noop("You put “%(title)s” in your cart"),
    Action.PURCHASE.value: gettext_noop("You bought “%(title)s”"),
}
_PLAIN = {
    Kind.CONFIRMED: gettext_noop("A curator confirmed that they are similar."),
    Kind.POPULAR: gettext_noop("Popular with shoppers."),
    Kind.NEW: gettext_noop("New to shoppers."),
}
FOR_HISTORY = {
    Kind.SAME_TAG: gettext_noop("%(done)s, which is also tagged “%(tag)s”."),
    Kind.RELATED_TAG: gettext_noop("%(done)s, and its tag “%(source)s” is related to “%(tag)s”."),
    Kind.TOGETHER: gettext_noop("%(done)s, and shoppers who chose it also chose this."),
}
FOR_PRODUCT = {
    Kind.SAME_TAG: gettext_noop("Both are tagged “%(tag)s”."),
    Kind.RELATED_TAG: gettext_noop("Its tag “%(tag)s” is related to “%(source)s”."),
    Kind.TOGETHER: gettext_noop("Shoppers chose the two together."),
}
FOR_QUERY = {
    Kind.SAME_TAG: gettext_noop("It is tagged “%(tag)s”."),
    Kind.RELATED_TAG: gettext_noop(
        "You searched for “%(source)s”, which is related to its tag “%(tag)s”."
    ),
}
FOR_SHOPPER = {
    Kind.SAME_TAG: gettext_noop("Both are interested in “%(tag)s”."),
    Kind.RELATED_TAG: gettext_noop("Their interest in “%(tag)s” is related to “%(source)s”."),
}


def worded(
    reason: Reason, sentences: dict[Kind, str], network: Network, visit: Visit | None = None
) -> Why:
    source, tag = (
        None if each is None else network.label(network.heads[each])
        for each in (reason.source_tag, reason.tag)
    )
    done = gettext(_DONE[visit.action]) % {"title": visit.title} if visit else ""
    sentence = sentences.get(reason.kind) or _PLAIN[reason.kind]
    text = gettext(sentence) % {"done": done, "source": source, "tag": tag}
    origin = (visit.public_id, visit.action) if visit else ()
    return Why(reason.kind.value, text, source, tag, *origin)
