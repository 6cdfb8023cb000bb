import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import curate
from curate.cli import app
from curate.reports import commands
from curate.reports.status import status
from curate.schemas.articles import Article, Decision
from curate.schemas.errors import UsageError
from curate.schemas.reasons import NO_TEXT, PROPOSAL
from curate.store.articles import add_articles, drop_articles
from curate.store.decisions import record_decisions
from curate.store.splits import read_split
from curate.store.workspace import Workspace
from tests.annotation.corpus import fill
from tests.curation.dedup.stories import Stories
from tests.curation.splitting.built import grow


def command_of(workspace):
    return status(workspace).step.command.partition(" -C ")[0]


def follow(workspace):
    """Run the next step as it is printed, and return it."""
    command = command_of(workspace)
    assert not app().main(shlex.split(status(workspace).step.command)[1:], standalone_mode=False)
    return command


def test_counts(workspace):
    assert follow(workspace) == "curate sources"
    assert not workspace.root.exists()
    news = {"source": "paper", "body": "y", "given_label": "authentic", "given_basis": "presumed"}
    add_articles(
        workspace,
        [Article(id="b", **news), Article(id="c", **news), Article(id="d", dropped=NO_TEXT, **news)],
    )
    record_decisions(workspace, [Decision(article_id="c", basis="annotators", value="fake")])
    found = status(workspace)
    assert found.articles == 2
    assert found.sources["paper"] == {"fake": 1, "authentic": 1, "unlabelled": 0}
    assert found.stages == {"ready": 1, "disputed": 1}
    assert found.dropped == {NO_TEXT: 1}
    assert follow(workspace) == "curate annotate adjudicate --offline"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"given_label": "fake", "given_basis": "imported"}, "curate crawl "),
        ({"given_label": "fake", "given_basis": "imported", "lang": "sw"}, "curate sources"),
        ({"topic": "health"}, "curate build-splits --target topic"),
        ({"hold": PROPOSAL}, "curate annotate start --task claim --offline"),
    ],
)
def test_the_first_step_suits_the_rows(workspace, fields, expected):
    add_articles(workspace, Stories().articles(4, None, "posts", **fields))
    assert command_of(workspace).startswith(expected)


def test_proposed_claims_are_confirmed_before_the_first_splits(workspace):
    stories = Stories()
    add_articles(workspace, [*stories.articles(4, "fake"), *stories.articles(4, "authentic")])
    add_articles(workspace, stories.articles(2, "fake", hold=PROPOSAL))
    assert command_of(workspace).startswith("curate annotate start --task claim")


def test_only_unlabelled_rows_are_offered_for_labelling(workspace):
    stories = Stories()
    add_articles(workspace, [*stories.articles(9, "fake"), *stories.articles(3, None, "posts")])
    assert "--label unlabelled" in follow(workspace)
    assert status(workspace).rounds[0].items == 3


def test_closing_a_round_without_a_server_advises_workbooks(workspace):
    add_articles(workspace, Stories().articles(2, "fake"))
    opened = curate.annotate_start(workspace, annotators=["a"], offline=True, allow_unscreened=True)
    fill(workspace, opened.annotators[0], lambda _: "authentic")
    assert "Next: curate annotate adjudicate --offline" in repr(curate.annotate_close(workspace))


def test_each_step_can_be_pasted(workspace):
    stories = Stories()
    add_articles(workspace, unlabelled := stories.articles(3, None, "posts"))
    assert follow(workspace).startswith("curate annotate start --offline")
    assert follow(workspace) == "curate annotate sheets round-1"
    for access in curate.annotate_sheets(workspace).record:
        fill(workspace, access, lambda _: "fake")
    assert follow(workspace) == "curate annotate close round-1"
    drop_articles(workspace, [row.id for row in unlabelled], "mistake")
    add_articles(workspace, [*stories.articles(20, "fake"), *stories.articles(30, "authentic")])
    assert follow(workspace) == "curate build-splits --balanced"
    assert follow(workspace) == "curate evaluate"
    assert command_of(workspace) == "curate report"

    grow(workspace, name="my splits", test_size=10, repair=False, where=["lang=bn"])
    drop_articles(workspace, read_split(workspace, "default", "train")["id"][:2], "mistake")
    add_articles(workspace, stories.articles(3, "fake"))
    assert status(workspace).out_of_date == dict.fromkeys(
        ["my splits", "default"], "2 rows dropped, 3 rows added"
    )
    assert (
        follow(workspace)
        == "curate build-splits --where lang=bn --name 'my splits' --test-size 10 --no-repair"
    )
    assert list(status(workspace).out_of_date) == ["default"]
    assert command_of(workspace) == "curate evaluate --splits 'my splits'"


@pytest.mark.parametrize(("target", "values"), [("label", ("fake", "authentic")), ("topic", ("a", "b"))])
def test_conflicts_are_settled_before_the_next_version_is_built(workspace, tmp_path, target, values):
    stories = Stories()
    rows = [*stories.articles(9, "fake", topic="a"), *stories.articles(9, "authentic", topic="b")]
    add_articles(workspace, rows)
    grow(workspace, target=target)
    with Workspace(tmp_path / "colleague") as other:
        add_articles(other, rows)
        curate.drop(other, rows[1].id)
        for each, value in zip((workspace, other), values, strict=True):
            curate.edit(each, rows[0].id, **{target: value})
    curate.merge(workspace, other.root)
    assert follow(workspace) == "curate annotate adjudicate --offline"


def test_a_read_only_workspace_of_format_1_is_read_and_left_as_it_is(tmp_path):
    zipfile.ZipFile(Path(__file__).parents[1] / "store/formats/1.zip").extractall(tmp_path)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with Workspace(next(tmp_path.rglob("curate.sqlite")).parent, read_only=True) as workspace:
        assert status(workspace).latest_versions == {"default": "default.v1"}
        assert "copy its folder" in status(workspace).next_step
        with pytest.raises(UsageError, match="can only be read"):
            drop_articles(workspace, ["a"], "mistake")
        with pytest.raises(UsageError, match="can only be read"):
            curate.evaluate(workspace, splits="default.v1", model=["svm-char"])
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == files


def test_users_text_cannot_drive_the_terminal_or_break_an_ascii_one(curate, workspace):
    add_articles(workspace, [Article(id="a", source="[bold]খবর\x1b[2J", body="x")])
    assert "[bold]খবর\ufffd[2J" in repr(commands.status(workspace))
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    assert "[bold]\\u0996" in curate("status", env=ascii_only).stdout
    assert list(curate.json("status", env=ascii_only)["sources"]) == ["[bold]খবর\x1b[2J"]


def test_starting_imports_nothing_heavy():
    script = "import sys, curate.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "numpy", "pydantic", "scrapy", "torch", "httpx"} & set(loaded.split())
