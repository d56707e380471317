"""The terms of a sale: whether it is in stock, in what condition, and how soon it arrives."""

import re

from catalog import limits
from catalog.text import fold, repaired
from common.messages import Message
from feeds.values import UnreadableError

_AVAILABILITY = {
    # What is sent later can still be bought now.
    True: "instock available limitedavailability limitedstock lowstock onlineonly yes y true "
    "emestoque emstock disponivel prontaentrega sim s verdadeiro backorder onbackorder "
    "sobencomenda buildtoorder madetoorder availablefororder",
    False: "outofstock soldout unavailable notavailable discontinued preorder presale "
    "no n false esgotado indisponivel semestoque foradeestoque prevenda nao falso",
}
_CONDITIONS = {
    "new": "new brandnew sealed novo nova lacrado",
    "refurbished": "refurbished refurb renewed reconditioned recondicionado recondicionada",
    "used": "used preowned secondhand likenew openbox verygood good acceptable usado usada "
    "seminovo seminova",
    "other": "other damaged forparts",
}
_IS_AVAILABLE = {word: state for state, words in _AVAILABILITY.items() for word in words.split()}
_CONDITION = {word: state for state, words in _CONDITIONS.items() for word in words.split()}
_INACTIVE = {
    *("inactive", "disabled", "draft", "archived", "private", "hidden", "unpublished", "paused"),
    *(
        "deleted",
        "pending",
        "trash",
        "incomplete",
        "off",
        "notvisible",
        "notpublished",
        "notactive",
        "inativo",
        "inativa",
    ),
    *("inactivo", "desativado", "desativada", "desabilitado", "rascunho", "arquivado", "privado"),
    *("oculto", "oculta", "pausado", "pausada", "excluido", "descontinuado", "naopublicado"),
    *("foradelinha", "i"),
}
_FREE = {"free", "freeshipping", "gratis", "fretegratis", "gratuito"}
_DAYS = re.compile(
    r"(?:[0-9]{1,3} ?(?:-|\u2013|to|a) ?)?([0-9]{1,9})(?:[.,]0+)? ?"
    r"(?:(?:business |working )?days?|dias?(?: uteis| util)?|d)?"
)
_STOCK_COUNT = re.compile(
    r"(-?)>? ?([0-9](?:[0-9.,]|[ '][0-9]{3}){0,14})(?:e\+?[0-9]+)?\+?"
    r"(?: ?(?:un|und|unid|unidades?|units?|pcs?|pecas?|pieces?|cx|itens|items?)\.?)?"
)


def read_availability(text: str) -> bool:
    """Whether the offer can be bought now. A number is the count in stock."""
    if not text:
        return True
    if count := _STOCK_COUNT.fullmatch(fold(text)):
        return not count[1] and bool(count[2].strip("0., '"))
    if (word := _word(text)) in _IS_AVAILABLE:
        return _IS_AVAILABLE[word]
    raise UnreadableError(
        Message("is neither a count nor a word such as 'in stock'", "not_an_availability")
    )


def is_count(text: str) -> bool:
    return _STOCK_COUNT.fullmatch(fold(text)) is not None


def is_inactive(text: str) -> bool:
    """Whether a status, or the answer to "active?", clearly keeps the offer from sale."""
    try:
        return not read_availability(text)
    except UnreadableError:
        return _word(text) in _INACTIVE


def read_condition(text: str) -> str:
    if not text:
        return ""
    word = _word(text).removesuffix("condition")
    if condition := _CONDITION.get(word) or _CONDITION.get(_word(text.split()[0])):
        return condition
    raise UnreadableError(Message("is not new, refurbished or used", "not_a_condition"))


def read_delivery_days(text: str) -> int | None:
    """The days until delivery; of a range such as 3-5, the later."""
    if not text:
        return None
    found = _DAYS.fullmatch(fold(text))
    if found is None or int(found[1]) > limits.DELIVERY_DAYS:
        raise UnreadableError(
            Message("is not a number of days up to %(most)s", "not_days", most=limits.DELIVERY_DAYS)
        )
    return int(found[1])


def is_free(text: str) -> bool:
    return _word(text) in _FREE


def _word(text: str) -> str:
    # Some shops send schema.org addresses, such as https://schema.org/InStock.
    return re.sub(r"[\W_]", "", fold(repaired(text)).rpartition("schema.org/")[2])
