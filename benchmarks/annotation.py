"""Starting and syncing a round for three annotators, beside Label Studio's raw bulk import and export.

The peer is the stock server, sent bodies that are encoded beforehand. curate's times include choosing the
items, taking their stamps out, the accounts and projects, and storing the answers. `dedup` has run before,
except in the last row. Usage: python -m benchmarks.annotation [ITEMS]
"""

import json
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx

import curate
from benchmarks import real_data, timed
from curate.annotation.forms import LABEL_FORM, worded
from curate.annotation.studio import managed
from curate.annotation.studio.project import label_config
from curate.annotation.studio.servers import connect
from curate.annotation.syncing import sync
from curate.console.terminal import show_table
from curate.schemas.annotation import Round, RoundRequest
from curate.schemas.articles import Article
from curate.store.articles import add_articles
from curate.store.workspace import Workspace
from curate.tables.reader import read_table
from tests.annotation.annotator import Annotator
from tests.annotation.network import LEGACY_TOKEN, OWNER, stock_server

PEOPLE = ["a", "b", "c"]
WITH_DEDUP = "command, dedup due"


def real_articles(count: int) -> list[Article]:
    rows = read_table(real_data() / "data" / "inqilab" / "articles.csv.gz")
    rows = rows.query("body != '' and title != ''").drop_duplicates("body")
    return [
        Article(id=str(number), source="paper", lang="bn", headline=row.title, body=row.body)
        for number, row in enumerate(rows.sample(count, random_state=0).itertuples())
    ]


def answer_everything(database: Path, access: dict) -> None:
    """One real answer, copied to the project's other tasks. Posting each would take many minutes."""
    person = Annotator(access)
    first = person.http.get("/api/tasks/", params={"project": person.project, "page_size": 1}).json()[
        "tasks"
    ][0]
    answer = person.answer(first, "fake")
    with closing(sqlite3.connect(database, timeout=60)) as db, db:
        names = [name for _, name, *_ in db.execute("PRAGMA table_info(task_completion)")]
        same = [name for name in names if name not in ("id", "task_id", "unique_id")]
        db.execute(
            f"""INSERT INTO task_completion (task_id, unique_id, {", ".join(same)})
            SELECT task.id, lower(hex(randomblob(16))), {", ".join(f"given.{name}" for name in same)}
            FROM task, task_completion AS given
            WHERE given.id = ? AND task.project_id = given.project_id AND task.id != given.task_id""",
            [answer["id"]],
        )


def time_peer(url: str, database: Path, articles: list[Article]) -> tuple[float, float]:
    config = label_config(Round(name="peer", kind="labelling", form=worded(LABEL_FORM, "en", RoundRequest())))
    tasks = [{"data": row.model_dump(include={"id", "headline", "body"})} for row in articles]
    body = json.dumps(tasks, ensure_ascii=False).encode()
    headers = {"Authorization": f"Token {LEGACY_TOKEN}", "Content-Type": "application/json"}
    with httpx.Client(base_url=f"{url}/api/projects", headers=headers, timeout=600, trust_env=False) as http:
        projects = [
            http.post("/", json={"title": "peer", "label_config": config}).json()["id"] for _ in PEOPLE
        ]
        importing, _ = timed(
            lambda: [http.post(f"/{id_}/import", content=body).raise_for_status() for id_ in projects]
        )
        for project in projects:
            answer_everything(database, {**OWNER, "url": url, "project": project})
        exporting, _ = timed(
            lambda: [http.get(f"/{id_}/export?exportType=JSON").raise_for_status() for id_ in projects]
        )
    return importing, exporting


def time_curate(workspace: Workspace, database: Path, count: int, by_command: bool) -> tuple[float, float]:
    # New names each time, so that everyone has to be signed up.
    people = [f"{name}{secrets.token_hex(3)}" for name in PEOPLE]

    def command(*arguments: str) -> dict:
        line = [sys.executable, "-m", "curate", "-C", workspace.root, "annotate", *arguments, "--json"]
        return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)

    if by_command:
        starting, opened = timed(lambda: command("start", "--n", str(count), "--annotators", *people))
    else:
        start = partial(curate.annotate_start, workspace, annotators=people, n=count)
        starting, opened = timed(lambda: start().to_dict())
    for access in opened["annotators"]:
        answer_everything(database, access)
    syncing, synced = timed(lambda: command("sync") if by_command else sync(workspace).model_dump())
    assert synced["new"] == len(PEOPLE) * opened["items"] > 0.95 * len(PEOPLE) * count
    return starting, syncing


def main(count: int) -> None:
    articles, times = real_articles(count), {}
    with tempfile.TemporaryDirectory() as scratch, stock_server(Path(scratch)) as url:
        stock_database = Path(scratch, "label_studio.sqlite3")
        peer = times["raw bulk import and export"] = time_peer(url, stock_database, articles)
        for server, way in (
            ("managed", "command"),
            ("managed", "Python"),
            ("own", "command"),
            ("own", WITH_DEDUP),
        ):
            with Workspace(Path(scratch, server + way)) as workspace:
                add_articles(workspace, articles)
                if way != WITH_DEDUP:
                    curate.dedup(workspace)
                try:
                    managed.up(workspace, port=0) if server == "managed" else connect(
                        workspace, url, LEGACY_TOKEN
                    )
                    database = (
                        workspace.root / "studio" / "studio.sqlite" if server == "managed" else stock_database
                    )
                    times[f"curate, {server} server, {way}"] = time_curate(
                        workspace, database, count, way != "Python"
                    )
                finally:
                    managed.down(workspace)
    show_table(
        ("", "Start s", "x peer", "Sync s", "x peer"),
        [(name, start, start / peer[0], sync_, sync_ / peer[1]) for name, (start, sync_) in times.items()],
        f"{count:,} items for {len(PEOPLE)} annotators. Target: at most 1.5 x the peer's time",
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
