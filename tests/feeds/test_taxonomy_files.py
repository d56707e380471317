import pytest
from click.testing import CliRunner

from catalog.taxonomy import saving
from catalog.taxonomy.category_names import own_category_ids
from common.errors import Refused
from sortiment.cli.group import sortiment
from tests.support.flagging import KETTLES, LAMPS, file_offers, filed_under
from tests.support.taxonomy import carry_out, tree, tree_file

pytestmark = pytest.mark.django_db

TREE = "id,path\n1,Home\n2,Home > Kettles\n3,Home > Lamps\n"
IDS = {"Home": "1", KETTLES: "2", LAMPS: "3"}


@pytest.mark.parametrize(
    "text",
    [
        TREE,
        "Our tree\r\n\r\nCategory ID;Path\r\n3;Home>Lamps\r\n;\r\n2; Home > Kettles\r\n1;Home\r\n",
        "id,Parent ID,Name\n2,1,Kettles\n1,0,Home\n3,1,Lamps\n",
        "id\tname\tparent\n1\tHome\t\n2\tKettles\t1\n3\tLamps\t1\n",
    ],
)
def test_a_tree_gives_its_ids_to_the_categories_that_feeds_made(text):
    offers = file_offers("home > kettles", ["Kettle"])

    carry_out(tree_file(text))

    assert (tree(), filed_under(offers)) == (IDS, [KETTLES])
    assert not carry_out(tree_file(text)).changes


def test_a_second_import_renames_moves_and_swaps_by_id():
    carry_out(tree_file(TREE))
    offers = [*file_offers("2", ["Kettle"]), *file_offers("Home > Lamps > Desk", ["Lamp"])]

    preview = carry_out(tree_file("id,path\n3,Home\n1,Home > Lamps\n2,Kitchen > Boilers\n"))

    assert filed_under(offers) == ["Kitchen > Boilers", "Home > Desk"]
    assert tree()[LAMPS] == "1"
    assert preview.notes == ["1 category is not in the file, and stays: Home > Lamps > Desk"]


def test_paths_and_ids_that_feeds_sent_before_the_tree_arrived_are_taken_in():
    carry_out(tree_file(TREE))
    early = [*file_offers("Home > Lights", ["Lamp"]), *file_offers("4", ["Rug"])]
    [stray] = file_offers("Sundries", ["Thing"])

    carry_out(tree_file("id,path\n3,Home > Lights\n4,Home > Rugs\n"))

    assert filed_under(early) == ["Home > Lights", "Home > Rugs"]
    assert tree()["Home > Lights"] == "3"
    assert own_category_ids() == {stray.category_id}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("id,path\n7,A\n7,B\n", "Row 3: Row 2 gives this id another path"),
        ("id,path\n7,A\n8,a\n", "Row 3: Row 2 gives this path another id"),
        ("id,path\n7,\n", "Row 2: A category needs a name"),
        ("id,name,parent_id\n7,A,8\n8,B,7\n", "circle"),
        ("id,name,parent_id\n7,A,9\n", "No row has the parent’s id, '9'"),
        ("id,title\n7,A\n", "no column named path.*name and parent_id"),
        ("id,path\n", "from 1 to 50,000"),
        ("id,path\n2,Home > Lamps\n", "whose id '3' is not in the file"),
    ],
)
def test_a_faulty_tree_is_refused_whole(text, why):
    carry_out(tree_file(TREE))

    with pytest.raises(Refused, match=why):
        saving.apply(tree_file(text))
    assert tree() == IDS


def test_a_large_tree_takes_few_queries(django_assert_max_num_queries):
    rows = "".join(f"{n},Top {n % 10} > Leaf {n}\n" for n in range(500))

    with django_assert_max_num_queries(60):
        carry_out(tree_file(f"id,path\n{rows}"))
    assert len(tree()) == 510


def test_the_commands_preview_change_and_export_the_tree(tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(sortiment, [str(each) for each in arguments])
        assert result.exit_code == 0, result.exception
        return result.output

    file = tmp_path / "tree.csv"
    file.write_text(TREE)
    assert "Home > Lamps [3]" in run("ingest", "categories", file, "--dry-run")
    assert not tree()
    run("ingest", "categories", file)
    file_offers("2", ["Kettle", "Toaster"])
    run("category", "create", "Kitchen", "--id", "4")
    run("category", "move", "2", "4")
    run("category", "rename", "2", "Boilers")
    assert "Toaster" in run("category", "split", "2", "Kitchen > Bread=toaster")
    run("category", "merge", "3", "1")
    run("category", "retire", "Home")
    run("export", "categories", "-o", file)

    assert file.read_text().splitlines() == [
        "id,path,offers",
        "4,Kitchen,0",
        "2,Kitchen > Boilers,1",
        ",Kitchen > Bread,1",
    ]
    assert "No change" in run("ingest", "categories", file)
