from collections.abc import Iterable

from catalog import limits
from feeds.reading.fields import heading_key, plain_heading
from feeds.reading.platforms import (
    amazon,
    bling,
    magento,
    nuvemshop,
    prestashop,
    shopify,
    shopify_inventory,
    vtex,
    woocommerce,
)
from feeds.reading.platforms.platform import Platform

_OF_TABLES = (
    *(shopify_inventory.PLATFORM, shopify.PLATFORM, nuvemshop.PLATFORM, magento.PLATFORM),
    *(amazon.PLATFORM, bling.TINY, bling.BLING, vtex.PLATFORM, prestashop.PLATFORM),
    woocommerce.PLATFORM,
)


def recognise(headings: Iterable[str], *, of_table: bool) -> Platform | None:
    keys = {heading_key(plain_heading(each[: limits.NAME_LENGTH])) for each in headings}
    platforms = _OF_TABLES if of_table else (woocommerce.JSON,)
    return next((platform for platform in platforms if platform.recognises(keys)), None)
