import click

from sortiment.cli.common import open_installation, pass_on_changes, print_table, say

WORDS_SHOWN = 5

category_option = click.option(
    "--category",
    metavar="PATH",
    help="For this category ('A > B') and those below it. Default: the whole catalog.",
)


@click.group()
def policy() -> None:
    """Show and set the thresholds and checks."""


@policy.command()
def show() -> None:
    """List every policy, and what categories set for themselves."""
    open_installation()
    from catalog.policies.services import list_settings

    print_table(
        ["POLICY", "VALUE", "FOR"],
        (
            [
                each.name,
                _shortened(each.name, each.value) or "none",
                each.category or f"the whole catalog{' (default)' if each.is_default else ''}",
            ]
            for each in list_settings()
        ),
    )


@policy.command("set")
@click.argument("assignments", nargs=-1, required=True, metavar="NAME=VALUE...")
@category_option
def set_values(assignments: tuple[str, ...], category: str | None) -> None:
    """Set policies, all or none. The next run applies them."""
    values = read_assignments(assignments)
    open_installation()
    from catalog.categories.paths import find_category
    from catalog.policies.services import set_policies
    from catalog.policies.warnings import policy_warnings

    _conclude("Set", set_policies(values=values, category=category))
    for warning in policy_warnings(values, find_category(category) if category else None):
        say(f"Warning: {warning}")


@policy.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@category_option
def clear(names: tuple[str, ...], category: str | None) -> None:
    """Go back to the inherited value, or the default."""
    open_installation()
    from catalog.policies.services import clear_policies

    _conclude("Cleared", clear_policies(names=names, category=category))


def read_assignments(assignments: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise click.UsageError(f"Write NAME=VALUE without spaces, not {assignment!r}.")
        if values.setdefault(name, value) != value:
            raise click.UsageError(f"{name!r} is given two values.")
    return values


def _shortened(name: str, value: str) -> str:
    """A long word list would make every row as wide as itself."""
    from catalog.policies.word_lists import WORD_LISTS

    entries = value.split(",")
    if name not in WORD_LISTS or len(entries) <= WORDS_SHOWN:
        return value
    return f"{','.join(entries[:WORDS_SHOWN])} and {len(entries) - WORDS_SHOWN:,} more"


def _conclude(verb: str, changed: list[str]) -> None:
    pass_on_changes()
    from catalog.policies.definitions import DEFINITIONS

    awaits_run = any(DEFINITIONS[name].bears_on_matching for name in changed)
    later = " The next run applies this." if awaits_run else ""
    say(f"{verb} {', '.join(changed)}.{later}" if changed else "No change.")
