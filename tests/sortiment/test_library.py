"""`sortiment.match` and `sortiment.find_anomalies`, as docs/python.md shows them."""

import re
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import sortiment

GUIDE = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.fixture(autouse=True)
def _nothing_is_touched_or_left(tmp_path, monkeypatch):
    monkeypatch.setenv("SORTIMENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATABASE_URL", "postgres:///never-opened")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    yield
    assert list(tmp_path.iterdir()) == []


def test_the_example_prints_what_the_guide_shows(capsys):
    code, shown = re.search(
        r"```python\n(.*?)```.*?```text\n(.*?)```", GUIDE.read_text(), re.S
    ).groups()

    exec(code, {})

    assert capsys.readouterr().out == shown


def test_dataframe_with_labels_and_groups_comes_back_with_its_index():
    titles = ["Bell", "Pump", "Gong", "Saddle", "Seat"]
    offers = pd.DataFrame(
        {"SKU": range(5), "title": titles, "price": [1.5, None, 2, 3, 4]}, index=list("vwxyz")
    )

    found = sortiment.match(
        offers,
        labels=pd.DataFrame([{"left_id": 0, "right_id": 2, "match": True}]),
        groups=[{"id": 3, "product": "S"}, {"id": 4, "product": "S"}],
    )

    assert list(found["id"]) == [0, 1, 2, 3, 4]
    assert found["product"]["v"] == found["product"]["x"] != found["product"]["w"]
    assert list(found["product"][["y", "z"]]) == ["S", "S"]
    assert found["probability"].fillna(-1).to_dict() == {"v": 1, "w": -1, "x": 1, "y": 1, "z": 1}


def test_misfiled_offer_is_the_most_suspicious():
    kinds = {"Kettles": "electric steel kettle", "Tents": "waterproof camping tent"}
    offers = [
        {"title": f"{title} {n}", "product_type": path}
        for path, title in kinds.items()
        for n in range(25)
    ]

    found = sortiment.find_anomalies(
        [*offers, {"title": "camping tent", "product_type": "Kettles"}]
    )

    worst = max(found, key=lambda row: row["suspicion"])
    assert (worst["id"], worst["suggested_product_type"]) == (50, "Tents")


def test_bad_input_names_its_cause():
    with pytest.raises(sortiment.InputError, match="B: The price 'ask' is not a number"):
        sortiment.match(
            [{"id": "A", "title": "Bell"}, {"id": "B", "title": "Pump", "price": "ask"}]
        )
    with pytest.raises(sortiment.InputError, match="a list with a dict"):
        sortiment.match(["Bell"])
    assert sortiment.match([]) == []
