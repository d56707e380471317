"""The Policies page's sections. Pausing and shadow mode have pages of their own."""

from django.utils.translation import gettext_lazy as _

from catalog.policies import record_lists
from catalog.policies.word_lists import WORD_LISTS

GROUPS = {
    _("Merging"): ("merge_at", "target_precision", "decide_by", "price_band", "price_veto"),
    _("Asking curators"): ("review_at", "audit_share", "second_review_share", "flag_at", "edge_at"),
    _("Comparing offers"): ("must_agree", "append_to_title", *WORD_LISTS),
    _("Approving large runs"): ("hold_above", "hold_from"),
    _("Product records"): (record_lists.SOURCE_ORDER, *record_lists.ATTRIBUTE_LISTS),
    _("The best offer"): ("price_weight", "shipping_weight", "delivery_weight"),
}
ON_THE_PAGE = [name for names in GROUPS.values() for name in names]
