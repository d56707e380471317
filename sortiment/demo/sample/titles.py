"""How a seller words a title, and spoils it."""

import re
import string
from random import Random

from catalog.text import fold
from sortiment.demo.sample.articles import Article, Words, word_list
from sortiment.demo.sample.shops import Shop

_SALES_TALK = word_list(
    "Free Shipping/Frete Grátis | SALE!/PROMOÇÃO! | Best Price/Menor Preço | Genuine/Original"
    " | Fast Delivery/Envio Imediato | In Stock/Pronta Entrega | Great Gift/com Nota Fiscal"
)
_SHORT_FORMS = {
    **{"Wireless": "W/less", "Bluetooth": "BT", "with": "w/", "Black": "Blk", "White": "Wht"},
    **{"Stainless Steel": "S/Steel", "Rechargeable": "Rechg.", "Portable": "Port."},
    **{"Volume": "Vol.", "Edition": "Ed.", "Paperback": "PB", "Hardcover": "HC", "com": "c/"},
    **{"Sem": "s/", "para": "p/", "Edição": "Ed.", "Liquidificador": "Liquidif.", "Preto": "Pto"},
    **{"Fone de Ouvido": "Fone", "Caixa de Som": "Cx Som", "Smartphone": "Phone"},
}
_SHORTENABLE = re.compile(rf"\b(?:{'|'.join(_SHORT_FORMS)})\b")


def title_of(article: Article, shop: Shop, random: Random) -> str:
    language = article.language or shop.language
    parts = (_book_parts if article.is_book else _device_parts)(article, shop, language, random)
    title = random.choice((" ", " ", " - ", ", ")).join(filter(None, parts))
    if random.random() < shop.carelessness * 0.5:
        title = _SHORTENABLE.sub(lambda word: _SHORT_FORMS[word[0]], title)
    if random.random() < shop.carelessness * 0.25:
        title = _mistype(title, random)
    if random.random() < shop.carelessness * 0.45:
        talk = random.choice(_SALES_TALK).said_in(shop.language)
        title = random.choice((f"{talk} {title}", f"{title} - {talk}", f"{title} *{talk}*"))
    if shop.case in ("upper", "lower") and random.random() < 0.6:
        title = fold(title)
    if shop.case == "title":
        return string.capwords(title)
    return {"upper": title.upper(), "lower": title.lower()}.get(shop.case, title)


def written_code(code: str, shop: Shop, random: Random) -> str:
    if random.random() < shop.carelessness:
        return code.replace("-", random.choice(("", "", " ")))
    return code


def _device_parts(article: Article, shop: Shop, language: str, random: Random) -> list[str]:
    kind = article.kind.said_in(language)
    brand = "" if random.random() < shop.carelessness * 0.12 else article.brand
    model = f"{brand} {article.name}".strip()
    if article.fits:
        link = Words("for", "para").said_in(language)
        code = written_code(article.fits, shop, random) if random.random() < 0.6 else ""
        return [f"{kind} {link} {model}", code]

    code = written_code(article.model_code, shop, random)
    if random.random() < 0.15 + shop.carelessness * 0.35:
        code = ""
    elif brand and random.random() < shop.carelessness * 0.2:
        model = brand
    features = random.sample(article.features, random.randint(0, len(article.features)))
    details = [
        code,
        *_variant_words(article, shop, language, random),
        *(feature.said_in(language) for feature in features),
    ]
    if random.random() < shop.carelessness:
        random.shuffle(details)
    kind_first = language == "pt" or random.random() < shop.carelessness * 0.4
    return [f"{kind} {model}" if kind_first else f"{model} {kind}", *details]


def _book_parts(article: Article, shop: Shop, language: str, random: Random) -> list[str]:
    name = article.name
    first, _, rest = name.partition(" ")
    if first in ("The", "A", "O") and random.random() < shop.carelessness * 0.4:
        name = random.choice((rest, f"{rest}, {first}"))
    if article.features and random.random() < 0.4:
        name += f": {article.features[0].said_in(language)}"
    if shop.language == "pt" and random.random() < 0.5:
        name = f"Livro {name}"
    details = _variant_words(article, shop, language, random)
    if random.random() < 0.3:
        details = [f"({detail})" for detail in details]
    if random.random() < shop.carelessness * 0.5:
        details.append(article.attributes["author"])
    return [name, *details]


def _variant_words(article: Article, shop: Shop, language: str, random: Random) -> list[str]:
    """What sets the article apart. Now and then it is left out, which makes a pair doubtful."""
    said = []
    for value in article.variant.values():
        text = value.said_in(language)
        if random.random() < shop.carelessness * 0.06:
            continue
        if random.random() < 0.3 + shop.carelessness * 0.5:
            text = re.sub(r"(?<=\d) (?=GB|V$)", "", text)
            text = text.replace('"', Words(" inch", " Polegadas").said_in(language))
            text = re.sub(r"Pack of (\d+)", r"\1-Pack", text)
            text = re.sub(r"Kit com (\d+)", r"\1 Unidades", text)
        said.append(text)
    return said


def _mistype(title: str, random: Random) -> str:
    long_words = list(re.finditer(r"[^\W\d]{5,}", title))
    if not long_words:
        return title
    word = random.choice(long_words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    first, second = title[at], title[at + 1]
    return (
        title[:at] + random.choice((second + first, second, first * 2 + second)) + title[at + 2 :]
    )
