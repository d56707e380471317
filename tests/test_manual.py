"""The manual against the code, and against itself."""

import re
import runpy
import shlex
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from sortiment.cli.group import sortiment

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
REFERENCE = ROOT / "docs" / "reference.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    headings = [found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [each.attrGet("href") or each.attrGet("src") for each in inline]
    return [target for target in targets if target and not target.startswith("https://")]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.is_file() and (not anchor or anchor in anchors(target))


def source():
    packages = [each.parent for each in ROOT.glob("*/__init__.py") if each.parent.name != "tests"]
    files = [file for package in packages for file in package.rglob("*.py")]
    return "\n".join(file.read_text() for file in [*files, *ROOT.glob("compose*.yaml")])


def test_the_reference_is_as_the_code_would_write_it():
    written = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))["page"]()

    assert REFERENCE.read_text() == written, "Run `make reference`."


def test_the_reference_has_every_setting_that_the_code_names():
    named = set(re.findall(r"\bSORTIMENT_[A-Z_]+", source()))
    listed = set(re.findall(r"^\| `(SORTIMENT_\w+)`", REFERENCE.read_text(), re.MULTILINE))

    assert named - listed == {"SORTIMENT_SYNTHETIC_SAMPLE"}  # the demo's note to its own processes


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_every_page_and_image_is_linked_to():
    linked = {(p.parent / link.partition("#")[0]).resolve() for p in PAGES for link in links(p)}

    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/images/*")} - linked == set()


def test_the_pages_that_the_code_names_exist():
    named = set(re.findall(r"\bdocs/[\w-]+\.md", source()))

    assert named
    assert [name for name in named if not (ROOT / name).is_file()] == []


def test_the_command_line_accepts_every_example():
    blocks = [token.content for page in PAGES for token in tokens(page) if token.info == "sh"]
    examples = re.findall(r"^(?:\w+=\S+ )?sortiment (.*)", "".join(blocks), re.MULTILINE)

    assert len(examples) > 30
    for example in examples:
        command, words = sortiment, shlex.split(example, comments=True)
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context(example, words)


def test_every_path_that_the_architecture_page_names_is_there():
    page = (ROOT / "docs/architecture.md").read_text()
    paths = {path for path in re.findall(r"`([\w/.]+)`", page) if path.strip("/").count("/")}

    assert len(paths) > 15
    assert not [path for path in paths if not (ROOT / path).exists()]
