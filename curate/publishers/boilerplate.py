"""What one publisher repeats across its stories: lines, first and last sentences, bylines and stamps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix

from curate.text.model_text import LONGEST_CLAIM
from curate.text.repair import first_sentence, last_sentence, line_key, possible_stamps
from curate.text.tokens import SENTENCE_MARKS, sentences, words

FEWEST_REPEATS = 5
LEAST_SHARE = 0.004
SENTENCES_AT_EACH_END, SENTENCES_OF_A_LONG_FOOTER = 3, 20
MOST_STOCK_SENTENCES = 12
COMMON_SHARE = 0.25
FIXED_SHARE = 0.75
RUN_IN_SHARE = 0.15
RUN_IN_LENGTH = 10
STAMP_SHARES = {"|": 0.02, "-": 0.2}
"""After a dash, many papers name the speaker, so far more headlines must end alike."""
LONGEST_STAMP = 60

_BYLINE = re.compile(rf"[^\n:|{SENTENCE_MARKS}\"\d]{{5,40}}[:|](?!/)")


def repeated_lines(bodies: list[str]) -> set[str]:
    """`bodies` are normalised, one for each story."""
    keys = {body: set(map(line_key, body.split("\n"))) for body in bodies if "\n" in body}
    lines = _repeated(keys.get(body, ()) for body in bodies)
    # Notices and reports written to a pattern repeat most of their sentences, which are still their content.
    if 2 * sum(own <= lines.keys() for own in keys.values()) > len(bodies):
        return {key for key, count in lines.items() if count > FIXED_SHARE * len(bodies)}
    edges = [_edge_sentences(body, SENTENCES_AT_EACH_END) for body in bodies]
    if repeated := _repeated(map(set, edges)).keys():
        edges = [
            _edge_sentences(body, SENTENCES_OF_A_LONG_FOOTER) if repeated & own[-2:] else own
            for body, own in zip(bodies, edges, strict=True)
        ]
    ends = {key: count for key, count in _repeated(map(set, edges)).items() if key not in lines}
    if len(ends) > MOST_STOCK_SENTENCES and sum(ends.values()) > sum(len(set(own)) for own in edges) / 2:
        ends = {key: count for key, count in ends.items() if count > COMMON_SHARE * len(bodies)}
    return {*lines, *ends}


def repeated_openings(bodies: list[str]) -> set[str]:
    """Bylines before a colon or a bar, and those that lost their line end and run into the first word."""
    bylines = _repeated([byline[0]] if (byline := _BYLINE.match(body)) else () for body in bodies)
    # In a short post, what stands before a colon is more often its speaker or its subject.
    are_posts = 2 * sum(len(body) <= LONGEST_CLAIM for body in bodies) > len(bodies)
    openings = {
        byline for byline, count in bylines.items() if count >= are_posts * RUN_IN_SHARE * len(bodies)
    }
    alike = defaultdict(list)
    for body in sorted(bodies):
        alike[body[:RUN_IN_LENGTH]].append(body)
    for members in alike.values():
        if len(members) >= max(2 * FEWEST_REPEATS, RUN_IN_SHARE * len(bodies)):
            most = len(members) * 3 // 4
            shared = (commonprefix(pair) for pair in zip(members, members[most:], strict=False))  # noqa: RUF071
            opening = max(shared, key=len)
            runs_in = sum(body[len(opening) : len(opening) + 1].isalpha() for body in members) > most
            if runs_in and len(words(opening)) > 1 and not opening[-1].isspace():
                openings.add(opening)
    return openings


def repeated_stamps(headlines: list[str]) -> set[str]:
    """`headlines` are normalised, one for each story. What mostly stands between two bars is a topic tag."""
    tags = Counter(part.strip() for headline in set(headlines) for part in headline.split("|")[1:-1])
    counts = Counter(
        (found["stamp"], "-" if "-" in found["separator"] else "|")
        for headline in set(headlines)
        for found in possible_stamps(headline)
        if 0 < len(found["stamp"]) <= LONGEST_STAMP
    )
    return {
        stamp
        for (stamp, separator), count in counts.items()
        if count >= max(FEWEST_REPEATS, STAMP_SHARES[separator] * len(headlines), tags[stamp])
    }


def _repeated(keys_by_story: Iterable[Iterable[str]]) -> dict[str, int]:
    stories = list(keys_by_story)
    counts = Counter(key for keys in stories for key in keys)
    fewest = max(min(FEWEST_REPEATS, max(3, len(stories) / 2)), LEAST_SHARE * len(stories))
    return {key: count for key, count in counts.items() if count >= fewest and _says_something(key)}


def _says_something(key: str) -> bool:
    """Not a stray quote, a list's number, or words cut off at an abbreviation."""
    return len(key) > 3 and not key.isdecimal() and sentences(f"{key}. x")[-1] == "x"


def _edge_sentences(body: str, depth: int) -> list[str]:
    """The first sentence, the last, the second, the last but one, and so on."""
    keys: list[str] = []
    start = end = body
    for _ in range(depth):
        first, last = first_sentence(start), last_sentence(end)
        keys += line_key(first), line_key(last)
        start, end = start[len(first) :].lstrip(), end[: len(end) - len(last)].rstrip()
    return keys
