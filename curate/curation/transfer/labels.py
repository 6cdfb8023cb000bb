"""What the values of a label column mean. Only words are understood; a code is never guessed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE, LABELS, Label
from curate.schemas.languages.columns import TableWords
from curate.tables.columns import column_key, listed, table_words
from curate.text.labels import meaning_of
from curate.text.language_files import tables
from curate.text.normalise import normalise
from curate.text.tokens import ascii_digits

_NUMBER_PAIRS = ({"0", "1"}, {"-1", "1"}, {"1", "2"})
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:[eE]\+0+)?")
_OTHER_USES = "If these are not labels, add --label none, or --topic COLUMN for topics."


class LabelCell(NamedTuple):
    """A cell of a label column."""

    text: str
    is_verdict: bool


def label_key(text: str) -> str:
    """One key for `Fake` and ` fake.`, and one for `1`, `1.0` and `১`."""
    plain = ascii_digits(normalise(text))
    if number := _WHOLE_NUMBER.fullmatch(plain):
        return number[1]
    return plain if any(map(str.isdigit, plain)) else column_key(plain)


def class_of(text: str, *, rating: bool = False) -> Label | None:
    meaning = meaning_of(text, rating=rating)
    return meaning if meaning in LABELS else None


def read_labels(places: Mapping[LabelCell, str], options: ImportOptions) -> dict[LabelCell, Label | None]:
    """The meaning of each value. `places` says where each first stands, for messages."""
    stated = _stated_meanings(options)
    keys = {written: label_key(written.text) for written in places}
    # Beside the word for one class, a single rating such as `true` can only mean the other.
    named = {class_of(cell.text) for cell in places} - {None}
    ratings = {keys[cell]: class_of(cell.text, rating=True) for cell in places if not class_of(cell.text)}
    rated = {key: label for key, label in ratings.items() if label}
    implied = {key: label for key, label in rated.items() if len(rated) == 1 and named - {label}}
    meanings = {
        written: stated.get(key) or class_of(written.text, rating=written.is_verdict) or implied.get(key)
        for written, key in keys.items()
    }
    no_label = {"", *table_words("no_label")}
    unknown = {key: written for written, key in keys.items() if not meanings[written] and key not in no_label}
    if options.all and not stated:
        _check_presumption(meanings, unknown, places, options.all)
        if options.label is None:
            return dict.fromkeys(places)
    if not unknown or (options.fake and options.authentic):
        return meanings
    if options.fake and len(unknown) == 1 and _is_other_class(next(iter(unknown)), stated, keys, meanings):
        return {written: AUTHENTIC if key in unknown else meanings[written] for written, key in keys.items()}
    strays = {key: cell for key, cell in unknown.items() if not _pairs_with(key, stated)}
    raise UsageError(_question(strays or unknown, meanings, places, options))


def _stated_meanings(options: ImportOptions) -> dict[str, Label]:
    stated: dict[str, Label] = {}
    for label, values in zip(LABELS, (options.fake, options.authentic), strict=True):
        for value in values:
            key = label_key(value)
            if not key or stated.get(key, class_of(value) or label) != label:
                raise UsageError(f"{value!r} cannot mean {label}. Check the value of --{label}.")
            stated[key] = label
    return stated


def _code_pairs() -> list[set[str]]:
    words = (pair for each in tables(TableWords).values() for pair in each.yes_and_no)
    return [*_NUMBER_PAIRS, *(set(map(label_key, pair)) for pair in words)]


def _pairs_with(key: str, stated: Mapping[str, Label]) -> bool:
    return any({key, code} in _code_pairs() for code in stated)


def _is_other_class(
    key: str,
    stated: Mapping[str, Label],
    keys: Mapping[LabelCell, str],
    meanings: Mapping[LabelCell, Label | None],
) -> bool:
    if _pairs_with(key, stated):
        return True
    is_another_rating = meaning_of(key, rating=True) not in (None, AUTHENTIC)
    if is_another_rating or key.startswith(tuple(table_words("never_authentic"))):
        return False
    return not stated.keys().isdisjoint(keys.values()) and AUTHENTIC not in meanings.values()


def _check_presumption(
    meanings: Mapping[LabelCell, Label | None],
    unknown: Mapping[str, LabelCell],
    places: Mapping[LabelCell, str],
    presumed: Label,
) -> None:
    next_step = "To overrule the column, add --label none."
    for written, label in meanings.items():
        if label not in (None, presumed):
            raise UsageError(
                f"--all {presumed} contradicts the label {written.text!r} in {places[written]}. "
                f"Leave --all out to use the file's labels. {next_step}"
            )
    if set(unknown) in _code_pairs():
        raise UsageError(
            f"--all {presumed} contradicts the label column, which holds both "
            f"{' and '.join(sorted(unknown))}. Say which means fake with --fake VALUE instead. {next_step}"
        )


def _question(
    unknown: Mapping[str, LabelCell],
    meanings: Mapping[LabelCell, Label | None],
    places: Mapping[LabelCell, str],
    options: ImportOptions,
) -> str:
    values = listed(sorted(written.text.strip() for written in unknown.values()))
    where = places[next(iter(unknown.values()))]
    if not options.fake and not any(meanings.values()):
        pair = next((sorted(pair) for pair in _code_pairs() if unknown.keys() <= pair), None)
        how = f"--fake {pair[0]} or --fake {pair[1]}" if pair else "--fake VALUE"
        return (
            f"The label column holds {values} (first in {where}), and data sets differ on what means fake. "
            f"Say which does with {how}. {'' if pair else _OTHER_USES}"
        ).strip()
    if options.fake and FAKE not in meanings.values():
        return f"No row has the label {listed(options.fake)} of --fake. The label column holds {values}."
    return (
        f"The label column also holds {values} (first in {where}), which could be either class. Mend the "
        "file, or give both --fake VALUE and --authentic VALUE, each as often as needed: rows with any "
        "other value then stay unlabelled."
    )
