"""What a text says about the variant on offer: capacity, size, pack, colour and the
like, in English and Portuguese.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from catalog.attributes.units import ANY_UNIT, MEASURE, Measure, measures
from catalog.words import fold

Spec = tuple[str, str]  # kind, value

# A run reads each offer for candidates, training and scoring.
CACHED_OFFERS = 50_000

_COLOURS = {
    "black": "black|preto|preta|blk",
    "white": "white|branco|branca|wht",
    "red": "red|vermelho|vermelha",
    "blue": "blue|azul",
    "green": "green|verde",
    "yellow": "yellow|amarelo|amarela",
    "pink": "pink|rosa",
    "purple": "purple|violet|roxo|roxa|lilas",
    "orange": "orange|laranja",
    "brown": "brown|marrom",
    "grey": "grey|gray|graphite|cinza|grafite",
    "silver": "silver|stainless|prata|prateado|prateada|inox",
    "gold": "gold|dourado|dourada",
    "beige": "beige|cream|bege|creme",
}
_NUMBER_WORDS = {
    spelling: str(number)
    for number, spellings in enumerate(
        (
            "i one first um primeira primeiro",
            "ii two twin second dois duas segunda segundo",
            "iii three third tres terceira terceiro",
            "iv four fourth quatro quarta quarto",
            "v five fifth cinco quinta quinto",
            "vi six sixth seis sexta sexto",
            "vii seven seventh sete setima setimo",
            "viii eight eighth oito oitava oitavo",
            "ix nine ninth nove nona nono",
            "x ten tenth dez decima decimo",
            "xi eleven eleventh onze",
            "xii twelve twelfth doze",
        ),
        start=1,
    )
    for spelling in spellings.split()
}
_COUNT = rf"(\d{{1,3}}|{'|'.join(_NUMBER_WORDS)})"
_COUNTED = "pack|pk|pcs|pieces|count|ct|units|unidades|unids?|unds?|un|pecas|pares|pairs"
_NOT_A_MEASURE = rf"(?![\w.]|\s?(?:{ANY_UNIT})(?!\w))"

COLOUR_NAMED = {word: name for name, words in _COLOURS.items() for word in words.split("|")}
_WORD = re.compile(r"\w+")
_NUMBERED = {
    "pack": re.compile(
        rf"(?<![\w-])(?:pack|set|box|case|lot|kit|caixa|cx|pacote|fardo|conjunto|jogo|combo)"
        rf" (?:of |com |de |c/ ?){_COUNT}{_NOT_A_MEASURE}"
        rf"|(?:^kit|\bpack|\bleve) ?(\d\d?){_NOT_A_MEASURE}"
        rf"|(?<![\w.])(?<![a-z]-)(\d{{1,3}})[ -]?(?:{_COUNTED})\b(?! of \d)"
        r"|\b(two|three|four|five|six|ten|twelve|twin)[ -]pack\b"
        rf"|^([2-9]|[1-4]\d)(?: ?x)?{_NOT_A_MEASURE} (?!(?:in|em|a|to|x)\b)(?=[a-z])"
        r"|(?:(?<=ml )|(?<=\dg )|(?<=\dl )|(?<=kg )|(?<=oz ))x ?(\d\d?)\b"
        r"|(?<![\w.])(\d\d?) ?x ?\d+(?:\.\d+)? ?(?:ml|l|g|kg|oz)\b"
    ),
    "volume": re.compile(
        rf"(?:\b(?:volume|vol|book|livro|tomo|part|parte|season|temporada)\.? ?|#){_COUNT}\b"
    ),
    "edition": re.compile(
        rf"\b{_COUNT}(?:st|nd|rd|th|a|o)?\.? ?(?:edition|edicao|ed)\b"
        r"|\b(?:edition|edicao|ed)\.? ?(\d\d?)\b"
    ),
}
SIZE = re.compile(
    r"\b(?:size|tamanho|tam)[.:]? ?(\d\d?(?:\.5)?|x{0,3}[sl]|m|pp?|x?gg?|small|medium|large)\b"
)
SIZE_NAMES = {
    "p": "s",
    "pp": "xs",
    "g": "l",
    "gg": "xl",
    "xg": "xl",
    "small": "s",
    "medium": "m",
    "large": "l",
}
_COVER = (
    r"(?:capa|capinha|case|cover|pelicula|screen protector|estojo)\b"
    r"(?! (?:dura|comum|mole|flexivel|of \w+|de \d))"
)
# What merely comes with the product, and a book's binding, is not what is on offer.
_INCLUDED = re.compile(rf"(?:\b(?:with|and|com|e|plus|hard|soft|[wc]/) ?|[+&] ?)(?:\w+ )?{_COVER}")
_ROLE = re.compile(
    r"\b(?:(?P<refill>refil|refis|refills?)"
    r"|(?P<kit>kit|bundle)\b(?! (?:of |com |de |c/ ?)?\d+\b)"
    rf"|(?P<cover>{_COVER}))(?!\w)"
)
_ROLE_WORD = re.compile(
    rf"\b(?:(?P<cover>{_COVER}|sleeve|protector)"
    r"|(?P<kit>combo|set|conjunto|kit\w*)|(?P<refill>recarga))\b"
)

# Attribute columns whose bare value needs its name in front to be read as a spec.
_NAMED_COLUMNS = {
    "size": "size",
    "tamanho": "size",
    "volume": "volume",
    "edition": "edition",
    "edicao": "edition",
    "multipack": "pack of",
    "pack": "pack of",
}
_PLAIN_COLUMNS = {
    "color",
    "colour",
    "cor",
    "capacity",
    "capacidade",
    "storage",
    "voltage",
    "voltagem",
    "tensao",
}

KINDS = (
    "capacity",
    "contents",
    "weight",
    "length",
    "power",
    "speed",
    "voltage",
    "colour",
    "size",
    "volume",
    "edition",
    "pack",
    "role",
)
# Saying nothing of these means "one" and "the thing itself"; of the other kinds it means nothing.
IMPLIED_KINDS = ("pack", "role")
_SINGLE_VALUED = ("voltage", "size", "volume", "edition", "pack")
UNCLEAR = "unclear"


def _spec_of(measure: Measure) -> Spec:
    number, (_, _, kind, size) = measure
    if kind == "voltage" and 100 <= number <= 250:
        return kind, measure.key.removesuffix("v")
    return kind, _rounded(number * size)


def _rounded(value: float) -> str:
    """Two digits make 1 TB equal 1024 GB, and 32 inches equal 81 cm."""
    return f"{float(f'{value:.2g}'):g}"


def totals(found: set[Spec]) -> set[Spec]:
    """What a pack holds in all: 9 l for "6 x 1.5 l"."""
    counts = [int(value) for kind, value in found if kind == "pack" and value != UNCLEAR]
    amounts = [(kind, float(value)) for kind, value in found if kind in ("contents", "weight")]
    return {(kind, _rounded(count * amount)) for count in counts for kind, amount in amounts}


def _stated(folded: str) -> Iterator[Spec]:
    yield from (_spec_of(measure) for measure, _ in measures(folded))
    for kind, pattern in _NUMBERED.items():
        for found in pattern.finditer(folded):
            number = found[found.lastindex or 0]
            yield kind, _NUMBER_WORDS.get(number) or str(int(number))
    named = COLOUR_NAMED.keys() & _WORD.findall(folded)
    yield from (("colour", COLOUR_NAMED[word]) for word in named)
    yield from (("size", SIZE_NAMES.get(size, size)) for size in SIZE.findall(folded))
    if _ROLE.search(folded):
        roles = _ROLE.finditer(_INCLUDED.sub("", folded))
        yield from (("role", str(found.lastgroup)) for found in roles)
    if "bivolt" in folded:
        yield "voltage", "dual"


@lru_cache(maxsize=CACHED_OFFERS)
def read_specs(folded: str) -> frozenset[Spec]:
    return frozenset(_stated(folded)) - {("pack", "1")}


def equivalents(folded: str) -> Iterator[tuple[str, str]]:
    """A term for each measure, the same however it is written, and its spelling here."""
    for measure, found in measures(folded):
        number, (_, _, kind, size) = measure
        amount = _spec_of(measure)[1] if kind == "voltage" else f"{number * size:.5g}"
        yield f"={kind} {amount}", found[0]


@lru_cache(maxsize=CACHED_OFFERS)
def is_measure(word: str) -> bool:
    return bool(MEASURE.fullmatch(word))


def _is_bare(value: str) -> bool:
    """A size of "1.5 l" says what it is."""
    return not re.search(r"\d\W*[^\W\d]", value)


def offer_specs(
    attributes: Mapping[str, str], folded_title: str, folded_description: str
) -> set[Spec]:
    """The title's specs; columns, then the description, fill in the kinds that it omits."""
    specs = set(read_specs(folded_title))
    columns = ((fold(name), value) for name, value in attributes.items())
    stated = " ; ".join(
        f"{_NAMED_COLUMNS.get(name, '') * _is_bare(value)} {fold(value)}"
        for name, value in columns
        if name in _NAMED_COLUMNS or name in _PLAIN_COLUMNS
    )
    known = {kind for kind, _ in specs}
    for kind, value in sorted(read_specs(stated)):
        if kind not in known:
            specs.add((kind, value))
        elif kind in _SINGLE_VALUED and (kind, value) not in specs:
            # Title and column disagree, so this offer agrees with no other on it.
            specs = {spec for spec in specs if spec[0] != kind} | {(kind, UNCLEAR)}
    if folded_description:
        # Descriptions also list what is in the box and what else is on sale:
        # only a lone value is the offer's own.
        described = read_specs(folded_description)
        kinds = [kind for kind, _ in described]
        known = {kind for kind, _ in specs} | {*IMPLIED_KINDS, "length", "weight"}
        specs |= {spec for spec in described if spec[0] not in known and kinds.count(spec[0]) == 1}
    return specs


def hinted_specs(folded_title: str, folded_description: str) -> set[Spec]:
    """The packs and roles that an offer does not state, but gives too much sign of to
    be taken for a single thing.
    """
    hinted = {("role", str(found.lastgroup)) for found in _ROLE_WORD.finditer(folded_title)}
    # A title's first number may be a count or part of a name; if both have it, neither matters.
    hinted |= {("pack", number) for number in re.findall(r"(?<![\w.])\d\d?(?![\w.])", folded_title)}
    return hinted | {spec for spec in read_specs(folded_description) if spec[0] in IMPLIED_KINDS}
