import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matcher.review.differences import mark_differences


def marked(text, other):
    return [span.text for span in mark_differences(text, other) if span.differs]


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("Phone X 64 GB black", "Phone X 128GB black", ["64"]),
        ("Capa para Phone X", "Phone X", ["Capa para"]),
        ("Saga vol. 12", "Saga vol. 1 2", ["12"]),
        ("Kettle 1.5 L", "Kettle 15 L", ["1.5"]),
        ("Player DV200", "Player DV2000", ["DV200"]),
        ("Phone S21+ 128GB", "Phone S21 128GB", ["S21+"]),
        ("Phone S21 128GB", "Phone S21+ 128GB", ["S21"]),
        ("Learning C++", "Learning C#", ["C++"]),
        ("Learning C#", "Learning C", ["C#"]),
        ("Phone S21+", "Phone S21 Plus", []),
        ("Phone S21 Plus", "Phone S21+", []),
        ("Mouse+Teclado", "Mouse + Teclado", []),
        ("FONE ELÉTRICO, azul", "azul - fone eletrico", []),
        ("Headset WH-1000 XM4", "headset wh1000xm4", []),
        ("headset wh1000xm4", "Headset WH-1000 XM4", []),
        ("Chaleira 1,50L", "Chaleira 1.5 l", []),
    ],
)
def test_only_what_the_other_title_lacks_is_marked(text, other, expected):
    assert marked(text, other) == expected


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_marking_keeps_the_text_and_finds_no_difference_from_itself(text, other):
    assert "".join(span.text for span in mark_differences(text, other)) == text
    assert marked(text, text) == []
