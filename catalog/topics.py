"""What the catalog announces through the outbox."""

# {"offer_ids": [...]}, new or changed; with "by_curator": true when no seller changed them
OFFERS_STORED = "offers.stored"
# {"offer_ids": [...]}, of which only stock, shipping or delivery changed, or which were withdrawn
# or listed again. Their revision stays as it was.
OFFERS_RESTOCKED = "offers.restocked"
GROUPS_IMPORTED = "groups.imported"  # {"offer_ids": [...]}, also those left behind
# {"product_ids": [...]}, which gained or lost offers; with "by_curator": true after an answer
PRODUCTS_CHANGED = "products.changed"
# Both {"moves": [[offer id, from, to], ...]}: between products, and by a curator between categories
OFFERS_REGROUPED = "offers.regrouped"
OFFERS_REFILED = "offers.refiled"
# {"category_ids": [...]}, which are new or retired, or whose path or id changed
CATEGORIES_CHANGED = "categories.changed"
IMPORT_REVERTED = "import.reverted"  # {"import_id": ..., "reference": the id of its upload, or ""}
# {"offer_ids": [...]}, for whose products a curator chose a title or photo, or reset one
CHOICES_CHANGED = "choices.changed"
SELLER_OWNERSHIP_CHANGED = "seller.ownership_changed"  # {"seller_id": ...}: is it the shop itself?
POLICY_CHANGED = "policy.changed"  # {"name": ..., "category_id": ... or None}
SELLER_STANDING_CHANGED = "seller.standing_changed"  # {"seller_id": ...}, suspended or reinstated
