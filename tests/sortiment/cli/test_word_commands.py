import csv
from pathlib import Path

from tests.support.matching import Market
from tests.support.words import learn


def table(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()[1:]]


def test_words_lists_the_admins_words_and_marks_the_learned_ones_they_overrule(cli, monkeypatch):
    learn(monkeypatch)
    Market().add("a", product_type="Food > Drinks")
    cli("policy", "set", "variant_words=Zero", "--category", "Food")

    assert table(cli("words", "--category", "Food > Drinks")) == [
        "Zero variant_words set for Food",
        "zero sales_talk 40 learned, overruled",
        "kx200 model_codes 9 learned",
        "bar same_words barra 5 learned",
    ]
    assert table(cli("words", "--kind", "sales_talk")) == ["zero sales_talk 40 learned"]
    cli("policy", "set", "same_words=BAR=Barra")
    assert table(cli("words", "bar"))[-1].endswith("5 learned")
    assert "No such word" in cli("words", "absent").stderr
    assert "Fod" in cli("words", "--category", "Fod", status=1).stderr


def test_words_stay_text_in_a_spreadsheet(cli):
    cli("policy", "set", "variant_words=+plus(1)")

    result = cli("words", "-o", "words.csv")

    [row] = csv.DictReader(Path("words.csv").read_text().splitlines())
    assert (row["word"], row["kind"]) == ("'+plus(1)", "variant_words")
    assert "`sortiment run` trains one" in result.stderr


def test_policy_show_shortens_a_long_list(cli):
    cli("policy", "set", "model_codes=" + ",".join(f"k{n}" for n in range(300)))

    assert "k0,k1,k2,k3,k4 and 295 more" in cli("policy", "show").stdout


def test_evaluate_does_not_pretend_to_try_words(cli):
    Market().add("ab")
    Path("truth.csv").write_text("seller,id,product\nshop-a,a,1\nshop-b,b,1\n")

    result = cli("evaluate", "truth.csv", "--policy", "sales_talk=new", status=1)

    assert "cannot be tried" in result.stderr
