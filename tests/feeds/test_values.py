from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from catalog.text import html_to_text
from feeds.values import UnreadableError, terms
from feeds.values.barcodes import read_barcode
from feeds.values.prices import read_price


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("45.00 USD", "45", "USD"),
        ("R$ 1.299,90", "1299.9", "BRL"),
        ("$1,299.90", "1299.9", ""),
        ("1\u202f299,9 €", "1299.9", "EUR"),
        ("CHF 1'299.-", "1299", "CHF"),
        ("₹1,29,999.00", "129999", "INR"),
        ("1.299.000 clp", "1299000", "CLP"),
        ("R$ 3.450", "3450", "BRL"),
        ("$1,299", "1299", ""),
        ("1,980 JPY", "1980", "JPY"),
        ("0,125", "0.125", ""),
        (".5", "0.5", ""),
        ("19.989999999999998", "19.99", ""),
        ("1.2999E+03", "1299.9", ""),
        ("１２．５０元", "12.5", "CNY"),
        ("0", "0", ""),
    ],
)
def test_price_is_read_as_people_write_it(text, amount, currency):
    assert read_price(text) == (Decimal(amount), currency)


@pytest.mark.parametrize(
    "text",
    ["ask us", "12x R$ 9,90", "10-20", "-5", "R$ -5", "(5.00)", "inf", "1.2.3", "2 mil", "12 50"],
)
def test_what_is_not_one_price_is_unreadable(text):
    with pytest.raises(UnreadableError):
        read_price(text)


@settings(derandomize=True)
@given(cents=st.integers(0, 10**12), marks=st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_any_usual_notation(cents, marks):
    amount = Decimal(cents) / 100
    written = f"{amount:,.2f}".translate(str.maketrans(",.", marks))

    assert read_price(f"{written} EUR") == (amount, "EUR")


@pytest.mark.parametrize(
    ("text", "gtin", "repaired"),
    [
        ("4006381333931", "04006381333931", False),
        ("'4006381333931", "04006381333931", False),
        ("4006381333931.0", "04006381333931", False),
        ("96385074", "00000096385074", False),
        ("ISBN 978-0-306-40615-7", "09780306406157", False),
        ("0-306-40615-2", "09780306406157", False),
        ("080442957X", "09780804429573", False),
        ("306406152", "09780306406157", True),
        ("36000291452", "00036000291452", True),
        ("SEM GTIN", "", False),
        ("N/A", "", False),
    ],
)
def test_barcode_becomes_fourteen_digits(text, gtin, repaired):
    barcode = read_barcode(text)

    assert (barcode.gtin, bool(barcode.repair)) == (gtin, repaired)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4,00638E+12", "lost digits"),
        ("4006380000000", "lost digits"),
        ("4006381333932", "check digit"),
        ("0000000000000", "placeholder"),
        ("1234567890128", "placeholder"),
        ("2001234567893", "in-store"),
        ("40063", "does not have"),
        ("KX-200", "not a barcode"),
    ],
)
def test_barcode_that_identifies_nothing_is_unreadable(text, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_barcode(text)


@pytest.mark.parametrize(
    ("reader", "text", "value"),
    [
        (terms.read_availability, "", True),
        (terms.read_availability, "https://schema.org/InStock", True),
        (terms.read_availability, "Indisponível", False),
        (terms.read_availability, "0", False),
        (terms.read_availability, "7E+00", True),
        (terms.read_availability, "0,00", False),
        (terms.read_availability, "1.200 un", True),
        (terms.read_condition, "Used - Like New", "used"),
        (terms.read_condition, "Like new", "used"),
        (terms.read_delivery_days, "2 a 4 dias úteis", 4),
    ],
)
def test_terms_are_read_in_sellers_words(reader, text, value):
    assert reader(text) == value


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<ul><li>One</li><li>T<b>w</b>o</li></ul>", "One Two"),
        ("Safe<script>alert(1)</script><style>p{}</style>", "Safe"),
        ("5&ndash;7&nbsp;years", "5\u20137 years"),
        ("Loads < 50 kg and > 1 g, R&D&copy", "Loads < 50 kg and > 1 g, R&D&copy"),
    ],
)
def test_description_becomes_text(source, text):
    assert html_to_text(source) == text


@settings(derandomize=True)
@given(
    body=st.integers(300_000_000_000, 969_999_999_999).map(str),
    form=st.sampled_from(["{}", "'{}", "{}.0", "EAN: {}", "0{}", "{}; upc:036000291452", "{e}"]),
    slip=st.integers(1, 9),
)
def test_any_barcode_survives_usual_notations_but_not_a_wrong_digit(body, form, slip):
    assume(len(set(body)) > 1 and body[6:].strip("0") and body not in "01234567890123")
    check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10

    def written(last):
        return form.format(f"{body}{last}", e=f"{body[0]}.{body[1:]}{last}E+12")

    assert read_barcode(written(check)).gtin == f"0{body}{check}"
    with pytest.raises(UnreadableError, match="check digit"):
        read_barcode(written((check + slip) % 10))


@settings(derandomize=True, max_examples=300)
@given(st.text() | st.text("0123456789.,-+eEx R$'"))
def test_any_text_is_a_value_or_unreadable(text):
    with suppress(UnreadableError):
        assert (read_price(text).amount or 0) >= 0
    with suppress(UnreadableError):
        assert len(read_barcode(text).gtin) in (0, 14)


@pytest.mark.parametrize(
    ("text", "gtin"),
    [
        ("04963406", "00049000006346"),
        ("04252614", "00042100005264"),
        ("96385074", "00000096385074"),
    ],
)
def test_upc_e_is_expanded_and_ean_8_is_not(text, gtin):
    assert read_barcode(text).gtin == gtin
