"""Invented rows, and answers given through workbooks."""

import random

from curate.annotation.importing import import_answers
from curate.annotation.rounds import read_round
from curate.annotation.starting import start_round
from curate.schemas.annotation import RoundRequest
from curate.schemas.articles import Article, Evidence, stable_id
from curate.schemas.reasons import PROPOSAL
from curate.store.articles import add_articles
from curate.store.reading import read_articles
from curate.tables.reader import read_table
from curate.tables.writer import write_table

WORDS = {
    "bn": "নদী সেতু গ্রাম বাজার মেলা কৃষক ধান বৃষ্টি সড়ক বিদ্যালয় নৌকা শহর মাছ আম বই",
    "fa": "رود پل روستا بازار کشاورز گندم باران جاده مدرسه قایق شهر ماهی کتاب باغ کوه",
}
# A word that tells a scripted annotator the right answer.
TELL = {
    "bn": {"fake": "চাঁদে", "authentic": "জেলায়", None: "হয়তো"},
    "fa": {"fake": "مریخ", "authentic": "استان"},
}


def add_rows(workspace, source, count, label=None, basis="presumed", lang="bn", bare=False, **fields):
    rows, words = [], WORDS[lang].split()
    for number in range(count):
        chance = random.Random(f"{source}{label}{number}")
        # With fewer different words, dedup would take two headlines for one claim.
        compounds = ("".join(chance.choices(words, k=2)) for _ in range(7))
        text = {
            "headline": " ".join([TELL[lang][label], *compounds]),
            "body": "" if bare else " ".join(chance.choices(words, k=90)),
        }
        rows.append(
            Article(
                id=stable_id(source, str(label), str(number)),
                source=source,
                url=f"https://{source}.example.org/{label}/{number}",
                lang=lang,
                given_label=label,
                given_basis=label and basis,
                **text | fields,
            )
        )
    add_articles(workspace, rows)
    return rows


def add_gold(workspace, authentic=60, fake=30):
    add_rows(workspace, "gold", authentic, "authentic", "imported")
    add_rows(workspace, "gold", fake, "fake", "imported")


def add_proposals(workspace, count):
    evidence = Evidence(url="https://checker.example.org/1", headline="যাচাই", body="ছবিটি পুরোনো")
    claim = {"kind": "claim", "bare": True, "hold": PROPOSAL, "evidence": evidence}
    return add_rows(workspace, "checker", count, "fake", "verdict", **claim)


def start(workspace, annotators="abc", **settings):
    """A round in workbooks, unless `offline` is false. Each letter is an annotator."""
    return start_round(workspace, RoundRequest(annotators=list(annotators), **{"offline": True} | settings))


def rightly(shown):
    return "fake" if any(tells["fake"] in shown["headline"] for tells in TELL.values()) else "authentic"


def wrongly(shown):
    return "authentic" if rightly(shown) == "fake" else "fake"


def with_mistakes(count, after=0):
    made = iter(range(10**6))
    return lambda shown: wrongly(shown) if after <= next(made) < after + count else rightly(shown)


def fill(workspace, access, decide):
    """Fill in a workbook and import it. `decide` gives an answer, or the cells of a row."""
    table = read_table(access.sheet)
    for index, row in table.iterrows():
        cells = decide(row.to_dict())
        for column, value in (cells if isinstance(cells, dict) else {"answer": cells or ""}).items():
            table.loc[index, column] = value
    returned = workspace.root / "returned.csv"
    write_table(table, returned)
    return import_answers(workspace, [returned])


def rows_by_id(workspace):
    columns = ("id", "headline", "body", "label", "basis", "conflict", "settled", "usable", "topic")
    return read_articles(workspace, columns).set_index("id")


def items_of(workspace, round_name, gold=False):
    rows = workspace.db.execute(
        "SELECT id FROM round_items JOIN articles USING (seq) WHERE round = ? AND is_gold = ?",
        [read_round(workspace, round_name).name, gold],
    )
    return {id_ for (id_,) in rows}


def contents(workspace):
    return list(workspace.db.iterdump())
