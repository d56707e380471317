"""An offer's barcode and part number, where they can name one product."""

import re
from string import digits

from matcher.core.offer import PlainOffer
from matcher.core.text.reading import normalise, tokenise

SHORTEST_PART_NUMBER = 4
# In 14 digits. GS1 gives 977 to every issue of a periodical, and the rest to coupons and receipts.
_NO_PRODUCT = re.compile(r"0(?:977|98[0-4]|99|05)|0{6}(?:977|9[89])")


def barcode(offer: PlainOffer) -> str:
    return "" if _NO_PRODUCT.match(offer.gtin.zfill(14)) else offer.gtin


def part_number(offer: PlainOffer) -> str:
    """Without a digit it is "N/A" in some language, and "1234" only fills a required field."""
    number = offer.mpn and "".join(tokenise(normalise(offer.mpn)))
    usable = len(number) >= SHORTEST_PART_NUMBER and len(set(number)) > 1 and number not in digits
    return number if usable and any(map(str.isdigit, number)) else ""
