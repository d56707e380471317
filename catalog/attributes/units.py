"""Amounts with a unit: finding them in a folded text, and spelling each in one way."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Unit(NamedTuple):
    symbol: str
    spellings: str
    kind: str
    # In the kind's base unit. One that is negative cannot be converted into it.
    size: float


UNITS = (
    Unit("TB", "tb|terabytes?", "capacity", 1000),
    Unit("GB", "gb|gigas?|gigabytes?", "capacity", 1),
    Unit("MB", "mb|megabytes?", "capacity", 0.001),
    Unit("L", "l|lt|lts|ltr|litros?|litres?|liters?", "contents", 1000),
    Unit("ml", "ml", "contents", 1),
    Unit("fl oz", r"fl\.? ?oz", "contents", 29.5735),
    Unit("kg", "kg|kgs|quilos?|kilos?", "weight", 1000),
    Unit("g", "g|gr|grams?|gramas?", "weight", 1),
    Unit("mg", "mg", "weight", 0.001),
    Unit("lb", "lbs?|pounds?", "weight", 453.592),
    Unit("oz", "oz|ounces?", "weight", 28.3495),
    Unit("mm", "mm", "length", 1),
    Unit("cm", "cm", "length", 10),
    Unit("m", "m|metros?|meters?|metres?", "length", 1000),
    Unit("in", "inch|inches|pol|polegadas?|\"|''|”", "length", 25.4),
    Unit("ft", "ft|feet|foot", "length", 304.8),
    Unit("W", "w|watts?", "power", 1),
    Unit("kW", "kw", "power", 1000),
    Unit("mAh", "mah", "power", -1),
    Unit("BTU", "btus?", "power", -1000),
    Unit("GHz", "ghz", "speed", 1000),
    Unit("MHz", "mhz", "speed", 1),
    Unit("rpm", "rpm", "speed", -1),
    Unit("V", "v|volts?", "voltage", 1),
)
ANY_UNIT = "|".join(unit.spellings for unit in UNITS)
MEASURE = re.compile(
    r"(?:(?<![\w.])(?<![a-z]-)|(?<=\dx))(\d{1,6}(?:\.\d{1,4})?)[ -]?"
    rf"(?:{'|'.join(f'({unit.spellings})' for unit in UNITS)})(?![\w]|/s)"
)
HIGHEST_VOLTAGE = 440
_MOBILE_NETWORKS = {"2", "3", "4", "5"}
_BY_SYMBOL = {unit.symbol.lower(): unit for unit in UNITS}
# An amount in one of a ladder's units is spelled in the largest that it fills.
_LADDERS = (("TB", "GB", "MB"), ("L", "ml"), ("kg", "g", "mg"), ("cm", "mm"), ("GHz", "MHz"))
_LADDER_OF = {
    symbol: [_BY_SYMBOL[each.lower()] for each in ladder]
    for ladder in _LADDERS
    for symbol in ladder
}


class Measure(NamedTuple):
    number: float
    unit: Unit

    @property
    def amount(self) -> float:
        """In the kind's base unit. 1024 GB are 1 TB."""
        is_binary = self.unit.kind == "capacity" and self.number % 1024 == 0
        return (self.number / 1.024 if is_binary else self.number) * self.unit.size

    @property
    def key(self) -> str:
        """The same for 1 lb and 454 g, for 32 inches and 81 cm, and for 110 and 127 V."""
        if self.unit.kind == "voltage" and 100 <= self.number <= 250:
            return "110v" if self.number < 150 else "220v"
        return f"{self.amount:.{2 if self.unit.kind == 'length' else 3}g}{self.unit.kind}"

    def spelled(self, wanted: Unit | None = None) -> str:
        """In the wanted unit, if it can be converted into that."""
        unit = self.unit
        if wanted and wanted.kind == unit.kind and min(wanted.size, unit.size) > 0:
            unit = wanted
        elif ladder := _LADDER_OF.get(unit.symbol):
            unit = next((each for each in ladder if each.size <= self.amount), ladder[-1])
        return f"{self.amount / unit.size:.3f}".rstrip("0").rstrip(".") + f" {unit.symbol}"


def unit_named(name: str) -> Unit | None:
    """By its symbol or by any of its spellings."""
    found = MEASURE.fullmatch(f"7 {name.lower()}")
    return UNITS[(found.lastindex or 0) - 2] if found else _BY_SYMBOL.get(name.lower())


def measures(folded: str) -> Iterator[tuple[Measure, re.Match[str]]]:
    for found in MEASURE.finditer(folded):
        number, unit = float(found[1]), UNITS[(found.lastindex or 0) - 2]
        is_network = unit.symbol == "g" and found[1] in _MOBILE_NETWORKS
        ends_a_code = unit.kind == "voltage" and number > HIGHEST_VOLTAGE
        if not is_network and not ends_a_code:
            yield Measure(number, unit), found
