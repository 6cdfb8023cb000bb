import curate
from curate.schemas.history import Cause
from curate.store.articles import update_articles
from curate.store.corrections import correct_articles
from curate.store.reading import read_articles
from tests.annotation.corpus import contents, fill

SHOWN = ["id", "source", "headline", "body", "label", "basis", "topic", "outlet", "stage"]


def state(workspace):
    return read_articles(workspace, SHOWN, where="1").set_index("id").sort_index()


def edit(workspace, row, **values):
    correct_articles(workspace, {row.id: values}, Cause("edit", reason="checked"))


def merged_once(workspace, other):
    """The result of a merge, after checking that a second one changes nothing."""
    result = curate.merge(workspace, other.root)
    before = contents(workspace)
    assert "Nothing in" in repr(curate.merge(workspace, other.root))
    assert contents(workspace) == before
    return result


def reword(workspace, row, side):
    curate.edit(workspace, row.id, headline=side)


def reimport(workspace, row, side):
    update_articles(workspace, {row.id: {"outlet": side}}, Cause("import"))


def drop_or_restore(workspace, row, side):
    curate.drop(workspace, row.id)
    if side == "theirs":
        curate.restore(workspace, row.id)


def rule(workspace, side):
    project = curate.annotate_adjudicate(workspace, offline=True).record[-1]
    fill(workspace, project.annotators[0], lambda _: side)
