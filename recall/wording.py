"""Reasons as sentences that a storefront can show."""

from typing import NamedTuple

from recall.core.network import Network
from recall.core.reasons import Kind, Reason
from recall.models import Action
from recall.visits import Visit


class Why(NamedTuple):
    """`text`, and its parts for a storefront that words it in another language."""

    kind: str
    text: str
    source_tag: str | None = None
    tag: str | None = None
    source_product: str | None = None
    source_action: str | None = None


_DONE = {
    Action.VIEW.value: "You viewed {}",
    Action.CLICK.value: "You clicked {}",
    Action.CART.value: "You put {} in your cart",
    Action.PURCHASE.value: "You bought {}",
}
_PLAIN = {
    Kind.CONFIRMED: "A curator confirmed that they are similar.",
    Kind.POPULAR: "Popular with shoppers.",
    Kind.NEW: "New to shoppers.",
}
FOR_HISTORY = {
    Kind.SAME_TAG: "{done}, which is also tagged “{tag}”.",
    Kind.RELATED_TAG: "{done}, and its tag “{source}” is related to “{tag}”.",
    Kind.TOGETHER: "{done}, and shoppers who chose it also chose this.",
}
FOR_PRODUCT = {
    Kind.SAME_TAG: "Both are tagged “{tag}”.",
    Kind.RELATED_TAG: "Its tag “{tag}” is related to “{source}”.",
}
FOR_QUERY = {
    Kind.SAME_TAG: "It is tagged “{tag}”.",
    Kind.RELATED_TAG: "You searched for “{source}”, which is related to its tag “{tag}”.",
}
FOR_SHOPPER = {
    Kind.SAME_TAG: "Both are interested in “{tag}”.",
    Kind.RELATED_TAG: "Their interest in “{tag}” is related to “{source}”.",
}


def worded(
    reason: Reason, sentences: dict[Kind, str], network: Network, visit: Visit | None = None
) -> Why:
    source, tag = (
        None if each is None else network.label(network.heads[each])
        for each in (reason.source_tag, reason.tag)
    )
    done = _DONE[visit.action].format(f"“{visit.title}”") if visit else ""
    sentence = sentences.get(reason.kind) or _PLAIN[reason.kind]
    text = sentence.format(done=done, source=source, tag=tag)
    origin = (visit.public_id, visit.action) if visit else ()
    return Why(reason.kind.value, text, source, tag, *origin)
