"""import-linter sees imports. These are the other ways of reaching into a package."""

import ast
import re
from pathlib import Path

from django.apps import apps

ROOT = Path(__file__).parents[2]
# `sortiment` lies above all others, and may name any.
PACKAGES = {init.parent.name for init in ROOT.glob("*/__init__.py")} - {"sortiment", "tests"}
IN_SQL = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE|TABLE)\s+\"?(\w+)")
DOTTED_PATH = re.compile(r"([a-z]+)(?:\.[a-z_]+)+")


def package_of(model):
    return model.__module__.partition(".")[0]


def is_module(path):
    folder = ROOT.joinpath(*path.split(".")[:2])
    return folder.is_dir() or folder.with_suffix(".py").exists()


def packages_named(node, owners):
    match node:
        case ast.Constant(str(text)):
            yield from (owners[table] for table in IN_SQL.findall(text) if table in owners)
            if (path := DOTTED_PATH.fullmatch(text)) and is_module(text):
                yield path[1]
        case ast.Attribute(ast.Name("apps"), "get_model" | "get_models"):
            yield "any package's models"


def test_no_package_names_anothers_tables_modules_or_models_in_a_string():
    owners = {model._meta.db_table: package_of(model) for model in apps.get_models()}
    assert {"catalog", "recall"} <= PACKAGES

    arrows = [
        f"{path.relative_to(ROOT)}:{node.lineno} reaches {other}"
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        if "migrations" not in path.parts
        for node in ast.walk(ast.parse(path.read_text()))
        for other in packages_named(node, owners)
        if other != package
    ]

    assert arrows == []
