"""What a barcode's first digits say."""

import re

# In 14 digits. GS1 gives 977 to every issue of a periodical, and the rest to coupons and receipts.
_NO_PRODUCT = re.compile(r"0(?:977|98[0-4]|99|05)|0{6}(?:977|9[89])")


def names_a_product(gtin: str) -> bool:
    return not _NO_PRODUCT.match(gtin.zfill(14))


def is_isbn(gtin: str) -> bool:
    return gtin.zfill(14).startswith(("0978", "0979"))
