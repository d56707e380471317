import io

import pytest

from catalog.models import Offer
from feeds.tables import read_rows


@pytest.mark.parametrize(
    "text",
    [
        'id,title\n1,Pan\n3,"Best TV\n4,Other\n5,Monitor 24"\n6,Pot\n',
        'id;title;price\r\n1;Pan;1\r\n3;"Best TV;2\r\n4;Monitor 24";3\r\n6;Pot;4\r\n',
        'id, title\n1, Pan\n3, "Best TV\n4, Monitor 24"\n6, Pot\n',
    ],
)
def test_a_title_that_swallows_rows_is_refused_and_names_them(ingest, text):
    [refused] = ingest(text).rejected

    assert (refused["row"], refused["id"]) == (3, "3")
    assert "looks like another row: '4" in refused["reason"]
    assert sorted(Offer.objects.values_list("external_id", flat=True)) == ["1", "6"]


@pytest.mark.parametrize("rest", ['4,Pan,Steel\n5,Monitor,Wide 24"\n', '4,Monitor 24",\n'])
def test_a_description_that_may_have_swallowed_rows_gets_a_warning(ingest, rest):
    [warning] = ingest(f'id,title,description\n3,TV,"The best\n{rest}').warnings

    assert "looks like another row: '4," in warning["reason"]


def test_cells_of_several_lines_are_stored_without_a_word(ingest):
    report = ingest(
        'id,title,description,price\n1,"Blue\nkettle","Fast.\n\nSteel, 1,7 L, blue, quiet",9\n'
    )

    assert (report.created, report.rejected, report.warnings) == (1, [], [])
    assert Offer.objects.get().description.endswith("blue, quiet")


def test_in_a_file_without_prose_a_doubt_is_a_fault():
    file = io.BytesIO(b'seller,id,product\ns,1,"TV\ns,2,24"\n')

    [row] = read_rows(file, required=("seller", "id", "product"))

    assert "looks like another row" in row.fault


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ('A,"Best" pan,9', '"Best" pan'),
        ('A,"Best" pan "XL",9', '"Best" pan "XL"'),
        ('A,"Best" pan,"9"', '"Best" pan'),
        ('A,"TV 32" LED",9', 'TV 32" LED'),
        ('"A","Webcam, 1/2" Sensor","9"', 'Webcam, 1/2" Sensor'),
        ('"A","Tripod 50"","9"', 'Tripod 50"'),
        ('"A","The "Best" pan","9"', 'The "Best" pan'),
        ('A,"The ""Best"", pan" ,9', 'The "Best", pan'),
        ('A\t"Best Dad mug\t9', '"Best Dad mug'),
        ('A\t"Best" pan\t9', '"Best" pan'),
    ],
)
def test_quotation_marks_that_are_text_stay(ingest, line, title):
    mark = "\t" if "\t" in line else ","
    header, last = (text.replace(",", mark) for text in ("id,title,price", 'B,Mug 3",7'))
    report = ingest(f"{header}\n{line}\n{last}\n")

    assert (report.rejected, report.warnings) == ([], [])
    assert list(Offer.objects.order_by("pk").values_list("title", "price")) == [
        (title, 9),
        ('Mug 3"', 7),
    ]


def test_figures_in_a_description_of_several_lines_are_no_row(ingest):
    report = ingest(
        "id,title,description,brand,price\n"
        '1,Parka,"<ul>\n<li>10,000 mm, 5,000 g</li>\n</ul>",Ode,9\n'
    )

    assert (report.created, report.warnings) == (1, [])
