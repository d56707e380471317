"""What the catalog announces through the outbox."""

OFFERS_STORED = "offers.stored"  # {"offer_ids": [...]}, new or changed
GROUPS_IMPORTED = "groups.imported"  # {"offer_ids": [...]}, also those left behind
PRODUCTS_CHANGED = "products.changed"  # {"product_ids": [...]}, which gained or lost offers
POLICY_CHANGED = "policy.changed"  # {"name": ...}
