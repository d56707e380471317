"""One seller's row for one article."""

import zlib
from random import Random

from sortiment.demo.sample.articles import Article, Words
from sortiment.demo.sample.shops import Shop
from sortiment.demo.sample.titles import title_of, written_code

_USED_DISCOUNT = 0.62
_FREE_SHIPPING_FROM = 150


def offer(article: Article, shop: Shop, number: int, random: Random) -> dict[str, str]:
    facts = (
        _book_facts(article, shop, random)
        if article.is_book
        else _device_facts(article, shop, random)
    )
    return {
        "seller": shop.name,
        "id": f"{shop.id_prefix}-{number:04}",
        "title": title_of(article, shop, random),
        "product_type": _category(article, shop, random),
        "product_kind": article.kind.en.lower() if not shop.carelessness else "",
        "description": _description(article, shop, random),
        "gtin": article.gtin if random.random() < 0.75 - shop.carelessness * 0.75 else "",
        **_terms(article, shop, random),
        **{name: text for name, text in facts.items() if random.random() > shop.carelessness * 0.6},
    }


def _terms(article: Article, shop: Shop, random: Random) -> dict[str, str]:
    used = random.random() < shop.used_share
    price = article.price * shop.markup * random.lognormvariate(0, 0.07)
    price *= _USED_DISCOUNT if used else 1
    priced = random.random() > shop.carelessness * 0.12
    shipping = 0 if price > _FREE_SHIPPING_FROM and random.random() < 0.5 else shop.shipping
    second_hand = "used" if article.is_book else random.choice(("used", "refurbished"))
    return {
        "price": f"{int(price) + random.choice((0.0, 0.5, 0.9, 0.99)):.2f}" if priced else "",
        "currency": "USD" if priced else "",
        "shipping_price": f"{shipping:.2f}",
        "delivery_days": str(shop.delivery_days + random.randint(0, 2)),
        "availability": "out_of_stock" if random.random() < 0.08 else "in_stock",
        "condition": second_hand if used else "new",
    }


def _device_facts(article: Article, shop: Shop, random: Random) -> dict[str, str]:
    facts = {name: value.said_in(shop.language) for name, value in article.variant.items()}
    facts["brand"] = article.brand.upper() if shop.case == "upper" else article.brand
    if random.random() > shop.carelessness:
        facts["mpn"] = written_code(article.model_code, shop, random)
    if article.variant and not shop.carelessness:
        facts["item_group_id"] = f"G{zlib.crc32(article.family.encode()):08X}"
    return facts


def _book_facts(article: Article, shop: Shop, random: Random) -> dict[str, str]:
    facts = dict(article.attributes)
    first, last = facts["author"].split()
    if random.random() < shop.carelessness:
        facts["author"] = random.choice((f"{last}, {first}", f"{first[0]}. {last}"))
    if random.random() < shop.carelessness:
        facts["publisher"] = max(facts["publisher"].split(), key=len)
    if random.random() < shop.carelessness * 0.5:
        facts["pages"] = str(int(facts["pages"]) + random.randint(-6, 6))
    if binding := article.variant.get("binding"):
        facts["binding"] = binding.said_in(shop.language)
    return facts


def _category(article: Article, shop: Shop, random: Random) -> str:
    if random.random() < shop.carelessness * 0.1:
        return article.category.rpartition(" > ")[0]
    return article.category


def _description(article: Article, shop: Shop, random: Random) -> str:
    if random.random() < shop.carelessness:
        return ""
    if article.is_book:
        text = Words(
            "By {author}. Published by {publisher} in {year}, {pages} pages.",
            "De {author}. Publicado por {publisher} em {year}, {pages} páginas.",
        )
        return text.said_in(shop.language).format(**article.attributes)
    details = [
        words.said_in(shop.language) for words in (*article.variant.values(), *article.features)
    ]
    warranty = Words("{} months of warranty.", "Garantia de {} meses.").said_in(shop.language)
    sentences = (
        f"{article.kind.said_in(shop.language)}, {article.brand} {article.name}.",
        f"{', '.join(details)}." if details else "",
        warranty.format(random.choice((3, 6, 12))),
    )
    return " ".join(filter(None, sentences))
