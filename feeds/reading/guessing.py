"""Telling from a column's values what its heading leaves open."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from catalog.attributes.names import USUAL_NAMES, plain_name
from catalog.photos.addresses import is_web_address, photo_addresses
from catalog.text import fold, quoted
from common.messages import Message
from feeds.reading.fields import ATTRIBUTE, IGNORE, heading_key, heading_words, names_a_cost
from feeds.values import UnreadableError
from feeds.values.barcodes import read_barcode
from feeds.values.prices import read_price
from feeds.values.terms import is_count, read_availability

# Of a column's values, this share must fit. The rest are slips, which their rows report.
MOST = 0.8


def _words(listed: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(listed.split())})\b")


_PRICE = _words(
    r"\w*price \w*preis precos? precio prix prezzo prijs cena pre[cz] prc venda pv pvp vk "
    r"^(?:por|now|agora)$"
)
# Any amount of money is a "value". It is the price only if nothing else is said of it.
_VALUE = _words("valor vlr?")
_MERE_VALUE = re.compile(r"(?:valor|vlr?)(?: (?:un\w*|final|atual|varejo|loja|site|rs?))*")
_SALE = _words(r"promo\w* oferta special discounted deal")
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}(?![-/.0-9])")
_START = _words(r"inici\w* comec\w* desde partir start\w* begin\w* from de$")
_PERIOD = _words(r"valid\w* vigencia ate fim final termin\w* inici\w* until ends? expir\w* starts?")
# With one of these, an amount of money is not what a shopper pays for the offer.
ANOTHER_AMOUNT = _words(
    r"per kg kilo g l litro m lb oz excl\w* ex net\w* liquido sem without ht old was previous "
    r"compare\w* "
    r"antigo anterior msrp rrp map sugerido min\w* max\w* total\w* frete shipping delivery envio "
    r"tax vat iva ipi icms st imposto desconto discount parcel\w* installment\w* fee taxa comissao "
    r"commission business member\w* revenda caixa cx data date peso weight qtde? qty energetico"
)
_BARCODE = _words(r"\w*ean gtin\w* upc isbn jan bar\w* cb")
_OTHER_BARCODE = _words(
    r"embalagem emb caixa cx dun case box carton pack\w* outer parent pai trib\w* related "
    r"similar\w*"
)
_STOCK = _words(
    r"stocks? stk estoque estq? saldo qty qtde? qtdade qt quant\w* inventory disp\w* avail\w* "
    r"existencias? \w*bestand lager hand"
)
_OTHER_COUNT = _words(
    r"min\w* max\w* low baixa embalagem emb caixa cx case box pack\w* per por reserv\w* vend\w* "
    r"sold "
    r"order\w* pedido\w* pending incoming paginas pages pecas pieces portas itens date data valor"
)
_PHOTO = _words(
    r"\w*images? imagem imagens imagen img\w* fotos? photos? pics? picture\w* bild\w* capa cover"
)
_OTHER_PICTURE = _words(r"logo\w* icon\w* swatch video manual chart tabela guia label alt banner")
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif|bmp)(?:$|[?#])", re.IGNORECASE)
_BARCODE_LIKE = re.compile(r"'?(?:[0-9][ .-]?){7,14}[0-9xX]|[0-9][.,][0-9]+E\+1[123]")
_LONG_NUMBER = re.compile(r"'?(?:[0-9][ .-]?){12}")
_MEASURE = re.compile(r"[0-9][0-9.,]* ?(?:x ?[0-9][0-9.,]* ?)?[a-z]{1,12}\b.*")
_SHOP_TYPES = {"simple", "configurable", "variable", "variation", "grouped", "bundle", "virtual"}
_NAMES = {
    "gtin": Message("the barcode"),
    "price": Message("the price"),
    "sale_price": Message("the sale price"),
    "sale_start": Message("the sale's start"),
    "sale_end": Message("the sale's end"),
    "stock": Message("the stock"),
    "image_link": Message("the photo"),
}


class Column(NamedTuple):
    heading: str
    # One of FIELDS, or ATTRIBUTE or IGNORE.
    field: str
    # Its first values, without the empty ones.
    samples: list[str]


class Guesses(NamedTuple):
    # By a heading's key, what that column is to be read as.
    names: dict[str, str]
    notices: list[str]
    # The headings that the notices are about.
    doubted: set[str]


def guess(columns: Sequence[Column], mapping: Mapping[str, str]) -> Guesses:
    """The seller's `mapping` is never doubted."""
    found = Guesses({}, [], set())
    free = [each for each in columns if each.samples and heading_key(each.heading) not in mapping]
    for column in free:
        if instead := _is_misnamed(column):
            found.names[heading_key(column.heading)] = instead
    given = {c.field for c in columns if c.samples and heading_key(c.heading) not in found.names}
    given |= {"stock"} if "availability" in given else set()
    unknown = [column for column in free if column.field == ATTRIBUTE]
    for field, judge in _JUDGES.items():
        among = [column for column in unknown if column.heading not in found.doubted]
        if field not in given:
            _choose(field, among, judge, found)
        elif field == "price" and (rivals := [each for each in among if judge(each)]):
            found.doubted.update(each.heading for each in rivals)
            found.notices.append(
                Message(
                    "Another column also looks like the price: %(headings)s. "
                    "If that is what shoppers pay, map it.",
                    "column_unclear",
                    headings=_listed(rivals),
                )
            )
    given |= set(found.names.values())
    if "sale_price" in given and "sale_price_effective_date" not in given:
        for field in sorted({"sale_start", "sale_end"} - given):
            _choose(field, unknown, partial(_sale_date, is_start=field == "sale_start"), found)
    if "gtin" not in given:
        codes = [each for each in free if each.field in ("id", "mpn") and _holds_barcodes(each)]
        _choose("gtin", codes[:1], lambda column: True, found)
    costs = [each for each in free if each.field == IGNORE and names_a_cost(each.heading)]
    if costs and "price" not in given:
        found.notices.append(
            Message(
                "The file gives no price. Costs are never kept, so %(headings)s is left out. "
                "If that is what shoppers pay, map it.",
                "column_unclear",
                headings=_listed(costs),
            )
        )
    return found


def _choose(
    field: str, columns: Sequence[Column], judge: Callable[[Column], bool | None], found: Guesses
) -> None:
    verdicts = [(column, judge(column)) for column in columns]
    sure = [column for column, verdict in verdicts if verdict]
    possible = sure or [column for column, verdict in verdicts if verdict is not None]
    # "Img 1" and "Img 2" do not compete.
    is_series = field == "image_link" and len({heading_words(c.heading) for c in sure}) == 1
    if len(sure) == 1 or is_series:
        found.names.update((heading_key(c.heading), "additional_image_link") for c in sure)
        found.names[heading_key(sure[0].heading)] = field
        said = Message(
            "The column %(headings)s is read as %(field)s, going by its values.",
            "column_guessed",
            headings=_listed(sure),
            field=_NAMES[field],
        )
    elif possible:
        said = Message(
            "No column is read as %(field)s, but it may be in %(headings)s. Map the right one.",
            "column_unclear",
            headings=_listed(possible),
            field=_NAMES[field],
        )
    else:
        return
    found.notices.append(said)
    found.doubted.update(column.heading for column in possible)


def _is_misnamed(column: Column) -> str | None:
    words = heading_words(column.heading)
    if column.field == "stock" and not re.search("stock|estoque|inventory", words):
        contents = _share(
            column, lambda text: not is_count(text) and _MEASURE.fullmatch(fold(text))
        )
        return ATTRIBUTE if contents > 0.5 else None
    if column.field == "product_type" and {*map(fold, column.samples)} <= _SHOP_TYPES:
        return IGNORE
    return None


# Each judge says True for a column that surely is its field, and False for one that may be.


def _barcode(column: Column) -> bool | None:
    words = heading_words(column.heading)
    if _holds_barcodes(column) or (_BARCODE.search(words) and _share(column, _is_barcode) > 0.5):
        return not _OTHER_BARCODE.search(words)
    is_named = _BARCODE.search(words) and _share(column, _BARCODE_LIKE.fullmatch)
    return False if is_named or _share(column, _is_barcode) > 0.3 else None


def _price(column: Column, *, on_sale: bool = False) -> bool | None:
    words = heading_words(column.heading)
    is_price = _PRICE.search(words) or _MERE_VALUE.fullmatch(words)
    if _share(column, _is_amount) < (0.5 if is_price else MOST):
        return None
    is_named = is_price or _share(column, lambda text: re.search("[$€£]", text)) > MOST
    if bool(_SALE.search(words)) != on_sale:
        return None
    if is_named or on_sale or _share(column, _has_currency) > MOST:
        return not ANOTHER_AMOUNT.search(words)
    is_known = _STOCK.search(words) or _OTHER_COUNT.search(words) or _is_attribute(column)
    return None if is_known else False


def _sale_price(column: Column) -> bool | None:
    verdict = _price(column, on_sale=True)
    # "Promo" alone may head a flag or a percentage.
    return verdict and any(each.search(heading_words(column.heading)) for each in (_PRICE, _VALUE))


def _sale_date(column: Column, *, is_start: bool) -> bool | None:
    words = heading_words(column.heading)
    if _share(column, _DATE.match) < MOST or bool(_START.search(words)) != is_start:
        return None
    if _SALE.search(words) or "sale" in words.split():
        return True
    return False if _PERIOD.search(words) else None


def _stock(column: Column) -> bool | None:
    words = heading_words(column.heading)
    if (
        _share(column, _is_availability) < MOST
        or _OTHER_COUNT.search(words)
        or _is_attribute(column)
    ):
        return None
    if (
        _STOCK.search(words)
        or _share(column, lambda text: " " in text and not is_count(text)) > 0.5
    ):
        return True
    counts = set(column.samples)
    return (
        False
        if "0" in counts and len(counts - {"1"}) > 1 and all(map(str.isdigit, counts))
        else None
    )


def _photo(column: Column) -> bool | None:
    words = heading_words(column.heading)
    firsts = [next(iter(photo_addresses({"image_link": text})), "") for text in column.samples]
    column = column._replace(samples=list(filter(None, firsts)))
    if not column.samples or _OTHER_PICTURE.search(words):
        return None
    are_pictures = _share(column, _PICTURE_FILE.search) >= MOST
    if _share(column, is_web_address) >= MOST and (are_pictures or _PHOTO.search(words)):
        return True
    return False if are_pictures else None


_JUDGES: dict[str, Callable[[Column], bool | None]] = {
    "gtin": _barcode,
    "price": _price,
    "sale_price": _sale_price,
    "stock": _stock,
    "image_link": _photo,
}


def _holds_barcodes(column: Column) -> bool:
    """One long number in ten has a right check digit by chance."""
    long = _share(column, lambda text: _LONG_NUMBER.match(text) and _is_barcode(text))
    return len(set(column.samples)) > 1 and long >= MOST


def _is_attribute(column: Column) -> bool:
    return not USUAL_NAMES.keys().isdisjoint(plain_name(column.heading).split("_"))


def _is_barcode(text: str) -> bool:
    return bool(_BARCODE_LIKE.fullmatch(text) and read_barcode(text).gtin)


def _is_amount(text: str) -> bool:
    return read_price(text, decimal_marks=".").amount is not None


def _has_currency(text: str) -> bool:
    return bool(read_price(text, decimal_marks=".").currency)


def _is_availability(text: str) -> bool:
    return read_availability(text) is not None


def _share(column: Column, fits: Callable[[str], object]) -> float:
    count = 0
    for text in column.samples:
        try:
            count += bool(fits(text))
        except UnreadableError:
            continue
    return count / len(column.samples)


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join([quoted(each.heading) for each in columns[:5]] + ["…"] * (len(columns) > 5))
