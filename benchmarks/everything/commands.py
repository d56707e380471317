"""Every command, in this process. Starting one costs what the first line says besides.

`backup`, `doctor` and `migrate` run apart, so their queries are not counted. `score` and
`evaluate` train the text network if the catalog has none.
"""

import csv
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import chdir
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from click.testing import CliRunner
from timing import Timing, timed

from catalog.models import Offer
from sortiment.cli.group import sortiment

SORTIMENT = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]
# They do not end, need an empty installation, or have benchmarks of their own.
LEFT_OUT = {"demo", "serve", "web", "worker", "scheduler", "restore", "benchmark", "run"}
# They change nothing, and open transactions of their own.
APART = {"backup", "doctor", "migrate"}
ROWS = 100
# A command that is not here is called bare.
ARGUMENTS = {
    "backup": "backup.tar",
    "cleanup": "--dry-run",
    "ingest (offers|groups|labels|events|relations|categories)": "{command}.csv",
    "imports (revert|allow)": "{import_id}",
    "runs (show|approve|discard|revert|unpin)": "{run}",
    "runs revert-model": "{version}",
    "score": "labels.csv -o out.csv",
    "lookup": "offers.csv -o out.csv",
    "evaluate": "labels.csv",
    "export .*": "-o out.csv",
    "policy set": "review_at=0.4",
    "policy clear": "review_at",
    "category create": "Benchmark",
    "category rename": "{category} Benchmark",
    "category (move|merge)": "{other_category} {category}",
    "category split": "{category} Benchmark={common_word}",
    "category retire": "{other_category}",
    "key|seller (reinstate|own|partner)": "{seller}",
    "seller suspend": "{seller} --reason Timed",
    "user add": "{admin}-2",
    "user role": "{admin} curator",
    "user departments": "{admin} --all",
    "user (reset|disable|enable|unlock)": "{admin}",
}


def time_all(subjects: dict[str, Any], chosen: re.Pattern[str]) -> Iterator[Timing]:
    quoted = {name: shlex.quote(str(value)) for name, value in subjects.items()}
    with TemporaryDirectory() as folder, chdir(folder):
        _write_files()
        yield timed("starting a command", partial(_apart, ["policy", "show"]))
        for name in _names(sortiment):
            if name in LEFT_OUT or not chosen.search(name):
                continue
            given = next((text for key, text in ARGUMENTS.items() if re.fullmatch(key, name)), "")
            line = f"{name} {given.format(command=name.split()[-1], **quoted)}"
            yield timed(line, partial(_apart if name in APART else _here, shlex.split(line)))


def _names(group: click.Group) -> Iterator[str]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from (f"{name} {inner}" for inner in _names(command))
        else:
            yield name


def _here(arguments: list[str]) -> int:
    return CliRunner().invoke(sortiment, arguments).exit_code


def _apart(arguments: list[str]) -> int:
    return subprocess.run([*SORTIMENT, *arguments], capture_output=True, check=False).returncode


def _write_files() -> None:
    names = list(Offer.objects.order_by("pk").values_list("seller__name", "external_id")[:ROWS])
    files: dict[str, tuple[str, Iterable[tuple[Any, ...]]]] = {
        "offers": ("seller,id,title", ((s, f"benchmark-{i}", f"Kettle {i}") for s, i in names)),
        "groups": ("seller,id,product", ((*n, f"bench-{at // 2}") for at, n in enumerate(names))),
        "labels": (
            "left_seller,left_id,right_seller,right_id,match",
            ((*left, *right, 0) for left, right in pairwise(names)),
        ),
        "events": (
            "user,seller,id,event,timestamp",
            (("benchmark", *name, "view", "2026-01-01T00:00:00Z") for name in names),
        ),
        "relations": ("head,relation,tail", ((f"a{n}", "near", f"b{n}") for n in range(ROWS))),
        "categories": ("id,path", ((f"bench-{n}", f"Benchmark > {n}") for n in range(ROWS))),
    }
    for name, (header, rows) in files.items():
        with Path(f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])
