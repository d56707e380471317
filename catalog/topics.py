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
# {"offer_ids": [...]}, whose products' records or families may change though no offer did: for a
# curator's choice, a link between variants, or what was seen in a photo
RECORDS_OUTDATED = "choices.changed"
PHOTOS_FETCHED = "photos.fetched"  # {"offer_ids": [...]}, which got a photo beside their main one
# {"product_ids": [...], "loosened": [...]}: all whose family or axes changed, and those of them
# that no longer differ from a variant as they did
FAMILIES_CHANGED = "families.changed"
SELLER_OWNERSHIP_CHANGED = "seller.ownership_changed"  # {"seller_id": ...}: is it the shop itself?
POLICY_CHANGED = "policy.changed"  # {"name": ..., "category_id": ... or None}
SELLER_STANDING_CHANGED = "seller.standing_changed"  # {"seller_id": ...}, suspended or reinstated
