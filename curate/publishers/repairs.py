"""Finds what repair takes out: each publisher's repeated lines, bylines and stamps, and its own names."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from curate.publishers.aliases import DOMAIN, Aliases, bare_host
from curate.publishers.boilerplate import repeated_lines, repeated_openings, repeated_stamps
from curate.schemas.errors import UsageError
from curate.schemas.languages.outlets import Outlets
from curate.schemas.text_rules import OwnNames, TextRules
from curate.store.duplicates import COMPARED, read_groups
from curate.store.reading import read_articles
from curate.store.texts import read_texts
from curate.store.workspace import Workspace
from curate.text.language_files import tables
from curate.text.model_text import LONGEST_CLAIM, normalise_batch
from curate.text.normalise import normalise
from curate.text.repair import possible_stamps

STORIES_A_PUBLISHER = 2000
ROWS_OF_DOUBT = 10
"""Added to a publisher's rows, so that one mention in its only row does not make a name its own."""
LEAST_SHARE_OF_THE_TOP_RATE = 1 / 3

Stories = list[tuple[str, str]]
"""The normalised headline and body of each story."""


def stamp_rules(workspace: Workspace) -> TextRules:
    """The rules that take stamps and bylines out of any row. Copies that dedup has found count once."""
    rows = read_articles(workspace, ("seq", "id", "source", "outlet"), where=COMPARED).sort_values("id")
    groups = rows["id"].map(read_groups(workspace)).astype("str").fillna(rows["id"])
    return with_repairs(workspace, rows.assign(group=groups), TextRules())


def with_repairs(workspace: Workspace, rows: pd.DataFrame, rules: TextRules) -> TextRules:
    """The rules, with what these rows' publishers repeat. `rows` have the `group` of their copies."""
    aliases, listed = Aliases(workspace), _listed_names(workspace)
    outlets = rows["outlet"].fillna(rows["source"])
    keys = {outlet: aliases.key(outlet) for outlet in sorted(outlets.unique())}
    rows = rows[["seq", "source", "group"]].assign(publisher=outlets.map(keys), outlet=rows["outlet"])
    lines, openings, stamps = set(rules.boilerplate), set(rules.openings), set(rules.stamps)
    own_stamps: dict[str, set[str]] = {}
    rates: dict[str, dict[str, float]] = defaultdict(dict)
    # An import of several publishers may have been given a footer of its own.
    mixed = rows[rows.groupby("source")["publisher"].transform("nunique") > 1]
    for key, own in (*rows.groupby("publisher"), *((None, own) for _, own in mixed.groupby("source"))):
        stories = _stories(workspace, own)
        bodies = [body for _, body in stories if body]
        headlines = [headline or body for headline, body in stories if headline or len(body) <= LONGEST_CLAIM]
        lines |= repeated_lines(bodies)
        openings |= repeated_openings(bodies)
        candidates = {found["stamp"] for headline in headlines for found in possible_stamps(headline)} - {""}
        named = {
            stamp for stamp in candidates if (of := aliases.key(stamp)) == key or of in aliases.spellings
        }
        stamps |= (repeated := repeated_stamps(headlines)) | named
        if isinstance(key, str):
            own_stamps[key] = repeated | {stamp for stamp in named if aliases.key(stamp) == key}
            for name in listed:
                rates[name][key] = _mentions(name, stories) / (len(stories) + ROWS_OF_DOUBT)
    owners = {name: _owners(aliases.key(name), rates[name]) for name in listed}
    written = rows.dropna(subset="outlet").groupby("publisher")["outlet"].unique()
    publishers = {
        key: _own_names(
            [
                *aliases.spellings.get(key, []),
                *filter(DOMAIN.fullmatch, map(bare_host, written.get(key, []))),
            ],
            [name for name in listed if key in owners[name]],
            learnt,
        )
        for key, learnt in own_stamps.items()
    }
    stamps.update(name for own in publishers.values() for name in (*own.names, *own.ordinary_names))
    return TextRules(
        field=rules.field,
        drop_questions=rules.drop_questions,
        boilerplate=sorted(lines),
        openings=sorted(openings),
        stamps=sorted(stamps),
        outlets=keys,
        publishers={key: own for key, own in publishers.items() if own != OwnNames()},
    )


def _stories(workspace: Workspace, rows: pd.DataFrame) -> Stories:
    sample = rows.drop_duplicates("group").head(STORIES_A_PUBLISHER)
    headlines, bodies, langs, _ = read_texts(workspace, sample["seq"])
    stories = zip(normalise_batch(headlines, langs), normalise_batch(bodies, langs), strict=True)
    return list(dict.fromkeys(stories))


def _own_names(declared: list[str], listed: list[str], stamps: Iterable[str]) -> OwnNames:
    """A learnt stamp may be a section's title, so it is taken to be an everyday word."""
    domains = set(filter(DOMAIN.fullmatch, map(bare_host, declared)))
    names = {normalise(name) for name in declared if bare_host(name) not in domains} - {""}
    everyday = {name for each in tables(Outlets).values() for name in each.ordinary_names}
    # With no capitals to mark it, a name of several words reads as a phrase, unless it holds a shorter name.
    ordinary = {
        name
        for name in names
        if name in everyday or (" " in name and name.lower() == name.upper() and not names & {*name.split()})
    }
    sure = (names - ordinary) | {name for name in listed if name not in ordinary | everyday}
    return OwnNames(
        names=sorted(sure),
        ordinary_names=sorted({*ordinary, *listed, *stamps} - sure),
        domains=sorted(domains),
    )


def _mentions(name: str, stories: Stories) -> int:
    spellings = {name, name.lower(), name.upper(), name.title()}
    return sum(any(spelling in text for text in story for spelling in spellings) for story in stories)


def _owners(key: str, rates: dict[str, float]) -> set[str]:
    """The publisher that a listed name spells, or else those that use the name most."""
    least = LEAST_SHARE_OF_THE_TOP_RATE * max(rates.values(), default=0)
    return {key} if key in rates else {publisher for publisher, rate in rates.items() if rate >= least}


def _listed_names(workspace: Workspace) -> list[str]:
    names = workspace.settings.get("outlet_names", [])
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise UsageError('outlet_names in curate.toml must be a list of names, such as ["Daily Example"].')
    return sorted(set(map(normalise, names)) - {""})
