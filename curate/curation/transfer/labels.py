"""What the values of a label column mean. Only words are understood; a code is never guessed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE, LABELS, Label
from curate.tables.columns import column_key, listed
from curate.text.normalise import normalise
from curate.text.tokens import ascii_digits

_SPELLINGS: dict[Label, str] = {
    FAKE: "fake, fake news, ভুয়া, ভুয়া খবর, মিথ্যা, جعلی, دروغ",
    AUTHENTIC: "real, real news, authentic, genuine, not fake, non-fake, আসল, সত্য, واقعی",
}
_WORDS = {column_key(word): label for label, words in _SPELLINGS.items() for word in words.split(", ")}
_VERDICTS: dict[str, Label] = {"false": FAKE, "true": AUTHENTIC}
_NO_LABEL = {"", "na", "nan", "null", "none", "unknown", "unlabelled", "unlabeled", "unverified", "unsure"}
_NEVER_AUTHENTIC = re.compile(
    "fake|false|satir|clickbait|mislead|rumou?r|hoax|mix|half|partly|partial|mostlyfalse|unproven|distort|alter|manipul|fabric"
)
_CODE_PAIRS = ({"0", "1"}, {"-1", "1"}, {"1", "2"}, {"true", "false"}, {"yes", "no"}, {"y", "n"})
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:[eE]\+0+)?")
_OTHER_USES = "If these are not labels, add --label none, or --topic COLUMN for topics."


class Written(NamedTuple):
    """A cell of a label column."""

    text: str
    is_verdict: bool


def label_key(text: str) -> str:
    """One key for `Fake` and ` fake.`, and one for `1`, `1.0` and `১`."""
    plain = ascii_digits(normalise(text))
    if number := _WHOLE_NUMBER.fullmatch(plain):
        return number[1]
    return plain if any(map(str.isdigit, plain)) else column_key(plain)


def label_word(text: str) -> Label:
    if (label := _WORDS.get(label_key(text))) is None:
        raise UsageError(f"{text!r} is not a label. Use fake or authentic.")
    return label


def read_labels(places: Mapping[Written, str], options: ImportOptions) -> dict[Written, Label | None]:
    """The meaning of each value. `places` says where each first stands, for messages."""
    stated = _stated_meanings(options)
    keys = {written: label_key(written.text) for written in places}
    # Beside the word for one class, `true` or `false` can only be the other.
    named, truths = {_WORDS.get(key) for key in keys.values()}, _VERDICTS.keys() & set(keys.values())
    implied = {key: _VERDICTS[key] for key in truths if len(truths) == 1 and named - {None, _VERDICTS[key]}}
    meanings = {
        written: stated.get(key) or _WORDS.get(key) or (_VERDICTS if written.is_verdict else implied).get(key)
        for written, key in keys.items()
    }
    unknown = {
        key: written for written, key in keys.items() if not meanings[written] and key not in _NO_LABEL
    }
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
            if not key or stated.get(key, _WORDS.get(key, label)) != label:
                raise UsageError(f"{value!r} cannot mean {label}. Check the value of --{label}.")
            stated[key] = label
    return stated


def _pairs_with(key: str, stated: Mapping[str, Label]) -> bool:
    return any({key, code} in _CODE_PAIRS for code in stated)


def _is_other_class(
    key: str,
    stated: Mapping[str, Label],
    keys: Mapping[Written, str],
    meanings: Mapping[Written, Label | None],
) -> bool:
    if _pairs_with(key, stated):
        return True
    if _NEVER_AUTHENTIC.match(key):
        return False
    return not stated.keys().isdisjoint(keys.values()) and AUTHENTIC not in meanings.values()


def _check_presumption(
    meanings: Mapping[Written, Label | None],
    unknown: Mapping[str, Written],
    places: Mapping[Written, str],
    presumed: Label,
) -> None:
    next_step = "To overrule the column, add --label none."
    for written, label in meanings.items():
        if label not in (None, presumed):
            raise UsageError(
                f"--all {presumed} contradicts the label {written.text!r} in {places[written]}. "
                f"Leave --all out to use the file's labels. {next_step}"
            )
    if set(unknown) in _CODE_PAIRS:
        raise UsageError(
            f"--all {presumed} contradicts the label column, which holds both "
            f"{' and '.join(sorted(unknown))}. Say which means fake with --fake VALUE instead. {next_step}"
        )


def _question(
    unknown: Mapping[str, Written],
    meanings: Mapping[Written, Label | None],
    places: Mapping[Written, str],
    options: ImportOptions,
) -> str:
    values = listed(sorted(written.text.strip() for written in unknown.values()))
    where = places[next(iter(unknown.values()))]
    if not options.fake and not any(meanings.values()):
        pair = next((sorted(pair) for pair in _CODE_PAIRS if unknown.keys() <= pair), None)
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
