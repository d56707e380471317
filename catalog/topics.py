"""What the catalog announces through the outbox."""

# {"offer_ids": [...]}, new or changed; with "by_curator": true when no seller changed them
OFFERS_STORED = "offers.stored"
# {"offer_ids": [...]}, of which only stock, shipping or delivery changed, or which were withdrawn
# or listed again. Their revision stays as it was.
OFFERS_RESTOCKED = "offers.restocked"
GROUPS_IMPORTED = "groups.imported"  # {"offer_ids": [...]}, also those left behind
PRODUCTS_CHANGED = "products.changed"  # {"product_ids": [...]}, which gained or lost offers
# Both {"moves": [[offer id, from, to], ...]}: between products, and by a curator between categories
OFFERS_REGROUPED = "offers.regrouped"
OFFERS_REFILED = "offers.refiled"
# {"category_ids": [...]}, which are new or retired, or whose path or id changed
CATEGORIES_CHANGED = "categories.changed"
IMPORT_REVERTED = "import.reverted"  # {"import_id": ..., "reference": the id of its upload, or ""}
POLICY_CHANGED = "policy.changed"  # {"name": ...}
SELLER_STANDING_CHANGED = "seller.standing_changed"  # {"seller_id": ...}, suspended or reinstated
