"""What the catalog announces through the outbox."""

# {"offer_ids": [...]}, new or changed; with "by_curator": true when no seller changed them
OFFERS_STORED = "offers.stored"
GROUPS_IMPORTED = "groups.imported"  # {"offer_ids": [...]}, also those left behind
PRODUCTS_CHANGED = "products.changed"  # {"product_ids": [...]}, which gained or lost offers
POLICY_CHANGED = "policy.changed"  # {"name": ...}
