"""Writes reference.md from the commands, policies and settings as the code defines them."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from catalog.policies.definitions import DEFINITIONS, format_value
from sortiment.cli.group import EXIT_STATUSES, sortiment
from sortiment.config import options

PAGE = """\
# Reference

<!-- Written by `make reference`. Change the help texts in the code, not this page. -->

[Commands](#commands) · [Exit statuses](#exit-statuses) · [Policies](#policies) · \
[Settings](#settings)

## Commands

Every command takes `--help`. Results go to standard output or to `-o OUT`, and progress and
messages to standard error. [Importing and exporting](importing.md) describes the files.

{index}

{commands}

## Exit statuses

{statuses}

## Policies

[Set them](administering.md#set-policies) for the whole catalog or, unless it says otherwise, for a
category and all below it. Write a share as `0.95` or `95%`.

{policies}

## Settings

These are environment variables. [Deployment](deployment.md) says when you need them.

{settings}
"""


def page() -> str:
    commands = sortiment.commands
    settings = [each for each in vars(options).values() if isinstance(each, options.Setting)]
    policies = [
        (
            f"`{policy.name}`",
            f"`{format_value(policy.default)}`",
            policy.accepts,
            policy.help + (" For the whole catalog only." if policy.whole_catalog_only else ""),
        )
        for policy in DEFINITIONS.values()
    ]
    return PAGE.format(
        index=" · ".join(f"[{name}](#{name})" for name in sorted(commands)),
        commands="\n\n".join(
            f"### {name}\n\n" + "\n\n".join(_describe(command, f"sortiment {name}"))
            for name, command in commands.items()
        ),
        statuses=_table(["Status", "Meaning"], EXIT_STATUSES.items()),
        policies=_table(["Name", "Default", "Takes", "Meaning"], policies),
        settings=_table(
            ["Variable", "Default", "Meaning"],
            [(f"`{s.name}`", s.default and f"`{s.default}`", s.help) for s in settings],
        ),
    )


def _describe(command: click.Command, path: str) -> Iterator[str]:
    text = " ".join(inspect.cleandoc(command.help or "").split())
    if isinstance(command, click.Group):
        yield text
        for name, each in command.commands.items():
            yield from _describe(each, f"{path} {name}")
        return
    context = click.Context(command)
    arguments = [p.make_metavar(context) for p in command.params if isinstance(p, click.Argument)]
    yield f"**`{' '.join([path, *arguments])}`**: {text}"
    if listed := [_option(p, context) for p in command.params if isinstance(p, click.Option)]:
        yield "\n".join(listed)


def _option(option: click.Option, context: click.Context) -> str:
    value = "" if option.is_flag else f" {option.make_metavar(context)}"
    notes = [f"- `{', '.join(option.opts)}{value}`:", option.help or ""]
    if option.show_default:
        notes.append(f"Default: {option.default}.")
    if isinstance(option.type, click.IntRange):
        notes.append(f"From {option.type.min:,} to {option.type.max:,}.")
    if option.required:
        notes.append("Required.")
    return " ".join(notes)


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8")
