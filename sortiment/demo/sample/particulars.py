"""What only some sellers know of a device, each under its own heading and in its own unit."""

from random import Random

from sortiment.demo.sample.articles import Article

PARTICULARS = ("peso", "weight_kg", "garantia", "material", "supplier")
_MATERIALS = ("Aluminium", "Recycled plastic", "Polycarbonate")


def particulars_of(article: Article, seller: str) -> dict[str, str]:
    known = dict.fromkeys(PARTICULARS, "")
    if article.is_book:
        return known
    random = Random(article.family)
    grams = random.randrange(15, 250) * 10
    material, months = random.choice(_MATERIALS), random.choice((6, 12, 24))
    return known | {
        "Eletro Faz de Conta": {"peso": f"{grams} g", "garantia": f"{months} meses"},
        "Demo Gadget Depot": {"weight_kg": f"{grams / 1000}"},
        # Its supplier is its own business, and is not published.
        "Imaginary Emporium": {"material": material, "supplier": "Notional Wholesale"},
    }.get(seller, {})
