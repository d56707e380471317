"""An offer's barcode and part number, where they can name one product."""

from string import digits

from catalog.attributes.barcodes import names_a_product
from matcher.core.offer import PlainOffer
from matcher.core.text.reading import normalise, tokenise

SHORTEST_PART_NUMBER = 4


def barcode(offer: PlainOffer) -> str:
    return offer.gtin if names_a_product(offer.gtin) else ""


def part_number(offer: PlainOffer) -> str:
    """Without a digit it is "N/A" in some language, and "1234" only fills a required field."""
    number = offer.mpn and "".join(tokenise(normalise(offer.mpn)))
    usable = len(number) >= SHORTEST_PART_NUMBER and len(set(number)) > 1 and number not in digits
    return number if usable and any(map(str.isdigit, number)) else ""
