"""Random months of work. After every step, no promise is broken and nothing old is lost."""

import random
import re
import shlex

import lxml.html
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import curate
from curate.cli import app
from curate.store.audits import read_audit
from curate.store.runs import read_results
from curate.store.versions import read_versions
from curate.text.normalise import normalise
from tests.curation.dedup.stories import Stories

STEPS = 18
ANNOTATORS = ("annotator-1", "annotator-2", "annotator-3")
OTHER = {"fake": "authentic", "authentic": "fake"}


class Project:
    """Does what a team does, through the public functions, and remembers what must stay true."""

    def __init__(self, workspace, folder, seed):
        self.workspace, self.folder = workspace, folder
        self.random, self.stories = random.Random(seed), Stories(seed)
        self.story_of = {}
        """By headline. Rows of one story share their body, or a half of it."""
        self.imports, self.answers, self.versions, self.results = {}, [], {}, {}
        self.tested_stories = set()

    def rows(self):
        columns = ["id", "headline", "body", "label", "settled"]
        return curate.read_articles(self.workspace, columns).set_index("id")

    def some(self, count):
        rows = self.rows()
        return rows.loc[self.random.sample(sorted(rows.index), count)]

    def import_rows(self, count=12):
        made = [(self.stories.body(), self.random.choice(list(OTHER)), None) for _ in range(count)]
        if self.imports:
            for headline, body, label, _ in self.some(2).to_numpy():
                half = " ".join(body.split()[:40])
                made.append((self.random.choice([half, f"{body} {self.stories.words(3)}"]), label, headline))
        table = []
        for body, label, original in made:
            headline = self.stories.words(7)
            self.story_of[headline] = self.story_of.get(original, headline)
            table.append({"headline": headline, "body": body, "label": label})
        name = f"import-{len(self.story_of)}"
        self.imports[name] = pd.DataFrame(table)
        curate.import_rows(self.workspace, self.imports[name], name=name, lang="bn")

    def import_again_with_other_labels(self):
        name = self.random.choice(list(self.imports))
        table = self.imports[name]
        table.loc[:2, "label"] = table.loc[:2, "label"].map(OTHER)
        curate.import_rows(self.workspace, table, name=name, lang="bn")

    def withdraw(self):
        if len(self.imports) > 1:
            name = list(self.imports)[-1]
            curate.withdraw(self.workspace, name)
            del self.imports[name]

    def import_under_another_name(self):
        name = list(self.imports)[-1]
        curate.withdraw(self.workspace, name)
        self.imports[f"{name}b"] = self.imports.pop(name)
        curate.import_rows(self.workspace, self.imports[f"{name}b"], name=f"{name}b", lang="bn")

    def correct_a_label(self):
        curate.edit(self.workspace, self.some(1).index[0], label=self.random.choice(list(OTHER)))

    def correct_a_text(self):
        row, headline = self.some(1), self.stories.words(7)
        self.story_of[headline] = self.story_of[row["headline"].iloc[0]]
        curate.edit(self.workspace, row.index[0], headline=headline)

    def drop(self):
        curate.drop(self.workspace, list(self.some(2).index))

    def restore(self):
        dropped = curate.read_articles(self.workspace, ["id"], where="dropped = 'by_hand'")["id"]
        if len(dropped):
            curate.restore(self.workspace, list(dropped))

    def annotate(self):
        asked = {answer["item"] for answer in self.answers}
        answers = [
            {"item": id_, "worker": name, "label": label if self.random.random() < 0.8 else OTHER[label]}
            for id_, label in self.some(10)["label"].dropna().items()
            for name in ANNOTATORS
            if id_ not in asked
        ]
        self.answers += answers
        curate.annotate_import(self.workspace, pd.DataFrame(answers), round="round-1")
        curate.annotate_close(self.workspace)
        measured = curate.agreement(self.workspace, "round-1").to_dict()["fleiss_kappa"]["value"]
        assert measured == pytest.approx(kappa_of(self.answers))

    def build(self):
        keep_test = bool(self.versions) and self.random.random() < 0.3
        curate.build_splits(self.workspace, balanced=self.random.random() < 0.5, keep_test=keep_test)
        assert not self.is_contradicted()

    def evaluate(self):
        self.on_current_splits(lambda: curate.evaluate(self.workspace, model="nb-word"))
        latest = read_versions(self.workspace)[0].version_name
        self.results[latest] = [each.macro_f1 for each in read_results(self.workspace, latest)]
        assert self.results[latest]

    def export(self):
        out = self.folder / f"release-{self.random.getrandbits(32)}"
        self.on_current_splits(lambda: curate.export(self.workspace, out))
        files = [path for path in out.rglob("*.parquet") if path.stem.startswith(("train", "val", "test"))]
        published = pd.concat(map(pd.read_parquet, files)).set_index("id")
        card = (out / "README.md").read_text("utf-8")
        assert published["label"].to_dict() == self.rows()["label"][published.index].to_dict()
        assert f"{len(published):,}" in card
        if answers := [answer for answer in self.answers if answer["item"] in published.index]:
            assert f"{kappa_of(answers):.3f}" in card

    def check_the_report(self):
        page = lxml.html.parse(curate.report(self.workspace).path).getroot()
        text, top = (" ".join(each.text_content().split()) for each in (page, page.find_class("figures")[0]))
        rows = self.rows()
        counts = rows.query("settled")["label"].value_counts()
        assert f"{counts['fake']} fake, {counts['authentic']} authentic" in top
        assert page.xpath("//dt[.='Sources']/../dd")[0].text == str(len(self.imports))
        assert ("are out of date" in text) == self.is_contradicted()
        if any(answer["item"] in rows.index for answer in self.answers):
            assert f"{kappa_of(self.answers):.3f}" in top
        else:
            assert "kappa" not in top
        for scores in self.results.values():
            assert all(f"{score:.3f}" in text for score in scores)

    def on_current_splits(self, command):
        """The command stops exactly when the store contradicts the splits, and its advice works."""
        if self.is_contradicted():
            with pytest.raises(curate.UsageError, match="out of date") as stopped:
                command()
            advice = re.search("curate (build-splits.*)", str(stopped.value))[1]
            assert not app().main(shlex.split(advice), standalone_mode=False)
            assert not self.is_contradicted()
        command()

    def read(self, version):
        parts = (
            curate.read_split(self.workspace, version.version_name, part).assign(part=part)
            for part in version.files
        )
        return pd.concat(parts).set_index("id")

    def is_contradicted(self):
        built = self.read(read_versions(self.workspace)[0])
        now = self.rows().query("settled").reindex(built.index)
        headlines = now["headline"].fillna("dropped").map(normalise)
        same_text = map(str.startswith, built["text"], headlines)
        return not (built["label"].eq(now["label"]).all() and all(same_text))

    def check(self):
        rows, status = self.rows(), curate.status(self.workspace)
        assert status.articles == len(rows)
        assert {label: n for label, n in status.labels.items() if n} == rows["label"].fillna(
            "unlabelled"
        ).value_counts().to_dict()
        assert bool(status.out_of_date) == self.is_contradicted()
        versions = {each.version_name: each for each in reversed(read_versions(self.workspace))}
        for name, version in versions.items():
            if name not in self.versions:
                self.check_a_new_version(self.read(version), version)
            assert version.digest == self.versions[name][0]
        assert versions.keys() == self.versions.keys()
        for name in versions:
            assert read_audit(self.workspace, name)
        for name, scores in self.results.items():
            assert [each.macro_f1 for each in read_results(self.workspace, name)] == scores
        self.check_the_report()

    def check_a_new_version(self, built, version):
        story = self.rows()["headline"][built.index].map(self.story_of)
        for group in (story, built["group"]):
            assert built["part"].groupby(group).nunique().max() == 1
        assert self.tested_stories.isdisjoint(story[built["part"] != "test"])
        self.tested_stories.update(story[built["part"] == "test"])
        for _, parts in self.versions.values():
            shared = parts.index.intersection(built.index)
            assert built["part"][shared].equals(parts[shared])
        self.versions[version.version_name] = (version.digest, built["part"])


def kappa_of(answers):
    table = pd.DataFrame(answers).pivot(index="item", columns="worker", values="label")
    return fleiss_kappa(aggregate_raters(table.to_numpy())[0])


ACTIONS = [
    *(Project.import_rows, Project.import_again_with_other_labels),
    *(Project.withdraw, Project.import_under_another_name),
    *(Project.correct_a_label, Project.correct_a_text, Project.drop, Project.restore, Project.annotate),
    *(Project.build, Project.evaluate, Project.export),
]


@pytest.mark.parametrize("seed", range(2))
def test_every_promise_holds_after_every_step(workspace, tmp_path, seed):
    project = Project(workspace, tmp_path, seed)
    project.import_rows(70)
    project.build()
    project.check()
    # Every action comes at least once, in an order of the seed's own.
    actions = [*ACTIONS, *project.random.choices(ACTIONS, k=STEPS - len(ACTIONS))]
    for action in project.random.sample(actions, len(actions)):
        print(action.__name__)
        action(project)
        project.check()
