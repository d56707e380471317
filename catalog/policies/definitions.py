"""The settings that admins adjust: their names, defaults and meanings, and how each is written."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any

from catalog import limits
from catalog.policies import record_lists, word_lists
from catalog.policies.word_lists import NONE
from catalog.text import column_name, quoted
from common.errors import Refused

AUTO = "auto"
SHADOW = "shadow"
# What `append_to_title` can name even where no column has it.
READ_ATTRIBUTES = (
    *("capacity", "colour", "color", "contents", "edition", "flavour", "model_code", "pack"),
    *("size", "voltage", "volume", "weight"),
)


def gettext_noop(text: str) -> str:
    """Marks a text for the pages to translate. The command line shows it as it is."""
    return text


HEAVIEST_WEIGHT = 100


@dataclass(frozen=True)
class Definition:
    name: str
    label: str
    default: Any
    help: str
    accepts: str
    parser: Callable[[str], Any]
    # For a policy with few values, all of them as they are written.
    choices: tuple[str, ...] = ()
    whole_catalog_only: bool = False
    bears_on_matching: bool = True
    # Pages write it as a percentage.
    is_share: bool = False

    def parse(self, text: str) -> Any:
        try:
            return self.parser(text.strip())
        except ValueError:
            raise Refused(f"{self.name} must be {self.accepts}, not {quoted(text)}.") from None


def format_value(value: Any) -> str:
    """A policy's value as an admin would write it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return ",".join(value) or NONE
    return str(value)


def definition_of(name: str) -> Definition:
    wanted = column_name(name)
    if wanted in DEFINITIONS:
        return DEFINITIONS[wanted]
    close = get_close_matches(wanted, DEFINITIONS, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The policies are {', '.join(DEFINITIONS)}."
    raise Refused(f"There is no policy {quoted(name)}. {hint}")


def _share(text: str) -> float:
    number = float(text.removesuffix("%").replace(",", "."))
    share = round(number / 100, 12) if text.endswith("%") else number
    if not 0 <= share <= 1:
        raise ValueError(text)
    return share


def _positive_share(text: str) -> float:
    if share := _share(text):
        return share
    raise ValueError(text)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(text)
    return int(text)


def _weight(text: str) -> float:
    weight = float(text.replace(",", "."))
    if not 0 <= weight <= HEAVIEST_WEIGHT:
        raise ValueError(text)
    return weight


def _threshold(text: str) -> float | str:
    return AUTO if text.lower() == AUTO else _positive_share(text)


def _decider(text: str) -> str:
    if text.lower() not in {"model", "siamese"}:
        raise ValueError(text)
    return text.lower()


def _switch(text: str) -> bool:
    if text.lower() in {"true", "yes", "on", "1"}:
        return True
    if text.lower() in {"false", "no", "off", "0"}:
        return False
    raise ValueError(text)


def _attribute_names(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter(None, map(column_name, text.replace(";", ",").split(",")))))
    if len(text) > limits.VALUE_LENGTH or not all(name.isprintable() for name in names):
        raise ValueError(text)
    return () if names == (NONE,) else names


def _word_list(name: str, *, label: str, help: str) -> Definition:
    return Definition(
        name=name,
        label=label,
        default=(),
        help=help,
        accepts=gettext_noop("none, or entries separated by commas"),
        parser=partial(word_lists.parse_list, name),
    )


def _record_list(name: str, *, label: str, help: str, accepts: str) -> Definition:
    parser = partial(record_lists.parse_list, name)
    return Definition(name, label, (), help, accepts, parser, bears_on_matching=False)


_share_policy = partial(
    Definition, accepts=gettext_noop("a share from 0% to 100%"), parser=_share, is_share=True
)
_positive_share_policy = partial(
    Definition,
    accepts=gettext_noop("a share above 0% and at most 100%"),
    parser=_positive_share,
    is_share=True,
)
_switch_policy = partial(
    Definition, accepts=gettext_noop("true or false"), parser=_switch, choices=("false", "true")
)
_attributes_policy = partial(
    Definition,
    accepts=gettext_noop("none, or attribute names separated by commas"),
    parser=_attribute_names,
)
_weight_policy = partial(Definition, accepts=gettext_noop("a number from 0 to 100"), parser=_weight)

DEFINITIONS = {
    definition.name: definition
    for definition in (
        Definition(
            name="merge_at",
            label=gettext_noop("Merge without review from"),
            default=AUTO,
            help=gettext_noop(
                "Offers at least this likely to be the same are grouped without a curator. "
                "With auto, the threshold follows the target precision."
            ),
            accepts=gettext_noop("auto, or a share above 0% and at most 100%"),
            is_share=True,
            parser=_threshold,
        ),
        _positive_share_policy(
            name="target_precision",
            label=gettext_noop("Target precision"),
            default=0.99,
            help=gettext_noop("How many of the automatic merges have to be right."),
        ),
        _share_policy(
            name="review_at",
            label=gettext_noop("Ask a curator from"),
            default=0.05,
            help=gettext_noop(
                "Pairs at least this likely that are not merged go to the review queue."
            ),
        ),
        _share_policy(
            name="audit_share",
            label=gettext_noop("Share of audits in the queue"),
            default=0.2,
            help=gettext_noop(
                "How much of the review queue is random checks of automatic merges. "
                "They measure the precision, and stop automation that misses its target."
            ),
            whole_catalog_only=True,
        ),
        Definition(
            name="decide_by",
            label=gettext_noop("Decide by"),
            default="model",
            help=gettext_noop(
                "Whose probability counts: the decision model's, which weighs all the evidence, "
                "or that of the siamese networks alone."
            ),
            accepts=gettext_noop("model or siamese"),
            parser=_decider,
            choices=("model", "siamese"),
        ),
        _share_policy(
            name="price_band",
            label=gettext_noop("Price band"),
            default=0.3,
            help=gettext_noop("How far a price may lie from the others before it is suspect."),
        ),
        _switch_policy(
            name="price_veto",
            label=gettext_noop("Price veto"),
            default=False,
            help=gettext_noop(
                "Offers with a suspect or missing price are never merged automatically."
            ),
        ),
        _attributes_policy(
            name="must_agree",
            label=gettext_noop("Attributes that must agree"),
            default=(),
            help=gettext_noop(
                "A pair that differs in any of these attributes is dropped, as in author,publisher."
            ),
        ),
        _attributes_policy(
            name="append_to_title",
            label=gettext_noop("Attributes added to the title"),
            default=(),
            help=gettext_noop(
                "The matcher reads these attributes as part of the title, as in "
                "author,publisher. The stored title stays as it is."
            ),
        ),
        _word_list(
            word_lists.SALES_TALK,
            label=gettext_noop("Sales talk"),
            help=gettext_noop(
                "Words that say nothing about which product it is, as in new,free shipping."
            ),
        ),
        _word_list(
            word_lists.VARIANT_WORDS,
            label=gettext_noop("Variant words"),
            help=gettext_noop("Words that make it another product, as in zero,cellular."),
        ),
        _word_list(
            word_lists.MODEL_CODES,
            label=gettext_noop("Model codes"),
            help=gettext_noop("Codes that name one model, as in kx200,a52s."),
        ),
        _word_list(
            word_lists.SAME_WORDS,
            label=gettext_noop("Same words"),
            help=gettext_noop("Spellings and the words that they stand for, as in choc=chocolate."),
        ),
        _share_policy(
            name="hold_above",
            label=gettext_noop("Ask an admin before changing more than"),
            default=0.1,
            help=gettext_noop(
                "A run that would change more than this share of the published products waits "
                "for an admin. With 100%, none waits."
            ),
            whole_catalog_only=True,
            bears_on_matching=False,
        ),
        Definition(
            name="hold_from",
            label=gettext_noop("Fewest products that need approval"),
            default=100,
            help=gettext_noop(
                "A run that changes fewer published products goes ahead, whatever their share."
            ),
            accepts=gettext_noop("a whole number, 0 or more"),
            parser=_count,
            whole_catalog_only=True,
            bears_on_matching=False,
        ),
        _switch_policy(
            name="paused",
            label=gettext_noop("Automation is paused"),
            default=False,
            help=gettext_noop(
                "When true, no engine trains, scores or regroups. Uploads and decisions go on."
            ),
            whole_catalog_only=True,
            bears_on_matching=False,
        ),
        _positive_share_policy(
            name="flag_at",
            label=gettext_noop("Flag an offer from"),
            default=0.5,
            help=gettext_noop(
                "Offers at least this suspicious of a wrong category, photo or price go to a "
                "curator."
            ),
            bears_on_matching=False,
        ),
        _share_policy(
            name="edge_at",
            label=gettext_noop("Relate two tags from"),
            default=0.2,
            help=gettext_noop(
                "Weaker edges of the tag network are pruned, unless a curator confirmed them."
            ),
            whole_catalog_only=True,
            bears_on_matching=False,
        ),
        _share_policy(
            name="second_review_share",
            label=gettext_noop("Share reviewed twice"),
            default=0.0,
            help=gettext_noop(
                "This share of decisions goes to a second curator, who does not see the first "
                "answer. It needs at least two people who review."
            ),
            whole_catalog_only=True,
            bears_on_matching=False,
        ),
        _switch_policy(
            name=SHADOW,
            label=gettext_noop("Shadow mode"),
            default=False,
            help=gettext_noop(
                "When true, offers are scored and reviewed as usual, but nothing about them "
                "reaches the storefront, not even a new price."
            ),
            bears_on_matching=False,
        ),
        _record_list(
            record_lists.SOURCE_ORDER,
            label=gettext_noop("Sources of a record, the best first"),
            help=gettext_noop(
                "A seller's value outranks those of all who come later, as in Maker,*,Outlet. "
                "The star stands for everyone else. Your own shop is first unless you name it."
            ),
            accepts=gettext_noop("none, or sellers' names separated by commas"),
        ),
        _record_list(
            record_lists.ATTRIBUTES,
            label=gettext_noop("Attributes to publish"),
            help=gettext_noop(
                "These are published whatever they are called, each in the unit that follows it, "
                "as in weight:kg,material."
            ),
            accepts=gettext_noop("none, or names with or without a unit, as in weight:kg,material"),
        ),
        _record_list(
            record_lists.HIDDEN_ATTRIBUTES,
            label=gettext_noop("Attributes to hide"),
            help=gettext_noop(
                "These are never published. A star hides all but the attributes to publish."
            ),
            accepts=gettext_noop("none, or attribute names separated by commas"),
        ),
        _record_list(
            record_lists.ALIASES,
            label=gettext_noop("Other names of attributes"),
            help=gettext_noop("Columns and the attributes that they hold, as in tecido=material."),
            accepts=gettext_noop("none, or pairs separated by commas, as in tecido=material"),
        ),
        _weight_policy(
            name="price_weight",
            label=gettext_noop("Weight of the price"),
            default=1.0,
            help=gettext_noop(
                "The offer with the lowest weighted cost is the best. Its price counts this "
                "many times."
            ),
            bears_on_matching=False,
        ),
        _weight_policy(
            name="shipping_weight",
            label=gettext_noop("Weight of shipping"),
            default=1.0,
            help=gettext_noop("The shipping price counts this many times: 0 ignores it."),
            bears_on_matching=False,
        ),
        _share_policy(
            name="delivery_weight",
            label=gettext_noop("Cost of a day’s wait"),
            default=0.005,
            help=gettext_noop(
                "Each day until delivery adds this share of the lowest price: with 0.5%, "
                "arriving ten days sooner is worth 5%."
            ),
            bears_on_matching=False,
        ),
    )
}
