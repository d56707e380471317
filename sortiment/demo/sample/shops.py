"""The sample's sellers, each with a manner of its own."""

from typing import Literal, NamedTuple

OWN_SELLER = "Sample Shop"
# Whose portal the demo shows: a careless seller has the most to see there.
PORTAL_SELLER = "Placeholder Outlet"


class Shop(NamedTuple):
    name: str
    id_prefix: str
    language: Literal["en", "pt"]
    sells: Literal["books", "electronics", "both"]
    # From 0, a careful cataloguer, to 1, who mistypes, abbreviates and leaves things out.
    carelessness: float
    case: Literal["as written", "upper", "lower", "title"] = "as written"
    markup: float = 1.0
    shipping: float = 0.0
    delivery_days: int = 3
    used_share: float = 0.0


SHOPS = (
    Shop(OWN_SELLER, "SS", "en", "both", 0.0, markup=1.03, delivery_days=2),
    Shop("Demo Gadget Depot", "DGD", "en", "electronics", 0.3, shipping=4.9),
    Shop("Mockingbyte", "MB", "en", "electronics", 0.7, "lower", 0.94, 7.5, 6),
    Shop(PORTAL_SELLER, "PO", "en", "both", 0.9, "upper", 0.9, 9.0, 8, used_share=0.2),
    Shop("Make-Believe Books", "MBB", "en", "books", 0.2, shipping=3.5, delivery_days=4),
    Shop("Pretend Pages", "PP", "en", "books", 0.7, "title", 0.92, 2.9, 7, used_share=0.5),
    Shop("Imaginary Emporium", "IE", "en", "both", 0.5, "title", 1.08, 0.0, 3),
    Shop("Eletro Faz de Conta", "EFC", "pt", "electronics", 0.3, shipping=5.9, delivery_days=5),
    Shop("Loja Exemplo", "LE", "pt", "both", 0.5, "title", 0.98, 3.9, 4),
    Shop("Bazar Fictício", "BF", "pt", "both", 0.9, "upper", 0.91, 8.0, 10, used_share=0.1),
    Shop("Livraria Inventada", "LI", "pt", "books", 0.2, markup=1.02, shipping=2.5),
    Shop("Sebo de Mentirinha", "SM", "pt", "books", 0.8, "lower", 0.95, 3.0, 9, used_share=0.7),
)
