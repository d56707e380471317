from pathlib import Path

import click

from sortiment.cli.common import (
    FILE,
    open_installation,
    pass_on_changes,
    print_table,
    require_writable,
    say,
    write_output,
)

WORDS_SHOWN = 5

category_option = click.option(
    "--category",
    metavar="PATH",
    help="For this category ('A > B') and those below it. Default: the whole catalog.",
)
KINDS = ("sales_talk", "variant_words", "model_codes", "same_words")
COLUMNS = ("word", "kind", "stands_for", "offers", "source")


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


@click.command()
@click.argument("search", default="")
@click.option("--kind", type=click.Choice(KINDS), help="Only the words of this kind.")
@click.option("--category", metavar="PATH", help="With the admins' words that hold in 'A > B'.")
@click.option("-o", "--output", type=FILE, metavar="OUT", help="Write them as CSV or JSON Lines.")
def words(search: str, kind: str | None, category: str | None, output: Path | None) -> None:
    """List the admins' words, then those that the model learned.

    SEARCH is a part of a word. The columns are word, kind, stands_for, offers and source.
    `sortiment policy set` adds to and corrects the words.
    """
    require_writable(output)
    open_installation()
    from catalog.categories.paths import find_category
    from catalog.policies.word_lists import word_key
    from matcher.learned_words import learned_words, listed_words

    place = find_category(category) if category else None
    learned = learned_words(kind=kind or "", search=search)
    corrected = listed_words(place)
    rows: list[tuple[object, ...]] = [
        (entry.word, entry.policy, entry.stands_for, "", f"set for {at or 'the whole catalog'}")
        for entry, at in listed_words(place, kind=kind or "", search=search).values()
    ]
    for each in learned or ():
        listed = corrected.get(word_key(each.word))
        source = "learned, overruled" if listed and listed.overrules(each) else "learned"
        rows.append((each.word, str(each.kind), each.stands_for, each.offers, source))
    if output:
        write_output(output, (COLUMNS, rows), "word")
    elif rows:
        print_table([name.upper().replace("_", " ") for name in COLUMNS], rows)
    elif learned is not None:
        say("No such word." if search or kind else "The model has learned no words yet.")
    if learned is None:
        say("No model has learned the catalog's words yet. `sortiment run` trains one.")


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
