from pathlib import Path

import click

from common.progress import counted
from sortiment.cli.common import (
    FILE,
    destination_name,
    open_installation,
    print_table,
    require_writable,
    say,
)

KINDS = ("sales_talk", "variant_words", "model_codes", "same_words")
COLUMNS = ("word", "kind", "stands_for", "offers", "source")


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
    if output:
        require_writable(output)
    open_installation()
    from catalog.categories.paths import find_category
    from catalog.policies.word_lists import word_key
    from feeds.tables import write_table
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
        written = write_table(output, COLUMNS, rows)
        say(f"Wrote {counted(written, 'word')} to {destination_name(output)}.")
    elif rows:
        print_table([name.upper().replace("_", " ") for name in COLUMNS], rows)
    elif learned is not None:
        say("No such word." if search or kind else "The model has learned no words yet.")
    if learned is None:
        say("No model has learned the catalog's words yet. `sortiment run` trains one.")
