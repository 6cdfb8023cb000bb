import pytest

import curate
from curate.curation.transfer import storing, survey
from curate.curation.transfer.dropped import list_dropped, withdraw_import
from curate.schemas.articles import Decision
from curate.schemas.errors import UsageError
from curate.store.articles import drop_articles
from curate.store.claims import store_proposal
from curate.store.decisions import record_decisions
from curate.tables import header

F, A = "fake", "authentic"
CODED = "text,other,label\na,x,0\nb,y,1\n"


@pytest.fixture(autouse=True, params=["at once", "in steps"])
def either_size(request, monkeypatch):
    """Large files are read twice and stored a batch at a time."""
    if request.param == "in steps":
        monkeypatch.setattr(survey, "HELD_CHARACTERS", 0)
        monkeypatch.setattr(header, "BATCH_ROWS", 2)


def test_copies_are_all_stored_but_only_once(take, stored):
    content = "text,label\na,fake\na,fake\na,real\n"
    assert take(content).added == 3
    assert take(content).unchanged == 3
    assert take(content.replace(",", ";"), file="renamed.csv").unchanged == 3
    assert stored("label") == [F, F, A]


@pytest.mark.parametrize(("file", "content"), [("news.csv", CODED), ("copy.csv", CODED.replace(",", ";"))])
def test_other_options_replace_the_labels(take, stored, file, content):
    take(CODED, fake="0")
    ids = stored("id")
    result = take(content, file=file, fake="1", split="test")
    assert stored("id", "label", "pinned_split") == [(ids[0], A, "test"), (ids[1], F, "test")]
    assert result.updated == 2 and "labelled otherwise" in result.notes[0]


def test_another_text_column_replaces_the_rows(take, stored):
    take(CODED, fake="0")
    assert "out of use" in take(CODED, fake="0", text="other").notes[0]
    assert stored("body") == ["x", "y"]
    take(CODED, fake="0")
    assert stored("body") == ["a", "b"]


def test_an_edited_file_updates_and_adds_but_removes_nothing(take, stored, workspace):
    take("text,label\na,fake\nb,fake\nwell, then,fake\n")
    result = take('text,label\na,real\n"well, then",fake\n')
    assert stored("body", "label") == [("a", A), ("b", F), ("well, then", F)]
    assert "no longer holds that text: 1 row" in result.notes[1]
    assert [row["reason"] for row in list_dropped(workspace).rows] == [
        "replaced by a later import of its file"
    ]


def test_other_files_add_to_an_import_and_keep_their_copies(take, stored):
    def import_both():
        take("text\na\nb\n", file="train.csv", all=F, split="train")
        return take("text\nb\nc\n", file="test.csv", all=A, split="test")

    assert "opposite label: 1 row" in import_both().notes[0]
    assert import_both().unchanged == 2
    assert stored("body", "label", "pinned_split") == [
        *(("a", F, "train"), ("b", F, "train")),
        *(("b", A, "test"), ("c", A, "test")),
    ]


def test_many_copies_across_files_keep_their_own_rows(workspace, stored, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file in files:
        file.write_text(f"id,text\n0,{file.stem}\n" + "".join(f"{file.stem}{n},same\n" for n in range(120)))
    assert curate.import_rows(workspace, [*files, files[0]], name="news").added == 242
    before = stored("id", "extra")
    for again in (files[1:], files[::-1], files):
        assert curate.import_rows(workspace, again, name="news").unchanged == 121 * len(again)
    assert stored("id", "extra") == before


def test_a_withdrawn_import_comes_back_with_new_labels_and_what_people_decided(take, stored, workspace):
    take(CODED + "c,z,0\n", fake="0")
    take("text\nkept\n", file="other.csv", name="other")
    first = stored("id")[0]
    record_decisions(
        workspace, [Decision(article_id=first, field="topic", basis="annotators", value="sport")]
    )
    assert [withdraw_import(workspace, "news").withdrawn for _ in range(2)] == [3, 0]
    assert stored("body") == ["kept"]
    assert take(CODED, file="right.csv", fake="1").added == 2
    assert stored("body", "label", "topic") == [("a", A, "sport"), ("b", F, None), ("kept", None, None)]


def test_a_row_that_another_stage_dropped_stays_dropped(take, stored, workspace):
    take(CODED, fake="0")
    drop_articles(workspace, stored("id")[:1], "not news")
    withdraw_import(workspace, "news")
    take(CODED, fake="1")
    assert stored("body") == ["b"]
    assert list_dropped(workspace, ["news"]).counts == [{"source": "news", "reason": "not news", "rows": 1}]


def test_an_interrupted_import_shows_no_rows_and_a_rerun_completes_it(take, stored, workspace, monkeypatch):
    content = "text\n" + "".join(f"story {number % 4}\n" for number in range(5))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(storing.Importer, "finish", interrupt)
        take(content)
    assert stored("id") == []
    assert take(content).added == len(stored("id")) == 5
    assert list_dropped(workspace).total == 0


def interrupt(*_):
    raise KeyboardInterrupt


STORIES = [
    "The old bridge over the river was closed on Monday",
    "Farmers in the north expect a large harvest of rice",
    "A new vaccine arrives at the district hospital",
    "Garlic cures every known disease, a video says",
]


def table(stories, ids=None, label="fake"):
    rows = zip(ids or [""] * len(stories), stories, strict=True)
    return "id,text,label\n" + "".join(f'{own_id},"{story}",{label}\n' for own_id, story in rows)


@pytest.mark.parametrize("file", ["news.csv", "corrected.csv"])
def test_a_near_identical_text_is_a_correction(take, stored, workspace, file):
    take(table(STORIES))
    ids = stored("id")
    corrected = [STORIES[0].replace("closed", "shut"), *STORIES[1:3], "Something else entirely"]
    result = take(table(corrected, label="real"), file=file)
    assert (result.added, result.updated) == (1, 3)
    assert stored("id", "body", "label")[:3] == [(*row, A) for row in zip(ids, corrected[:3], strict=False)]
    assert curate.show(workspace, ids[0]).original == {"body": STORIES[0]}
    assert take(table(corrected, label="real"), file=file, replace=True).unchanged == 4
    assert stored("body") == corrected
    take(table(STORIES), file=file, replace=True)
    assert stored("id", "body") == list(zip(ids, STORIES, strict=True))


def test_a_file_of_only_the_corrected_rows_corrects_them(take, stored):
    take(table(STORIES))
    for _ in range(2):
        take(table([STORIES[1] + "."], label="real"), file="fixes.csv")
    assert stored("body", "label")[1:3] == [(STORIES[1] + ".", A), (STORIES[2], F)]
    assert len(stored("id")) == 4


def test_a_repost_in_a_new_file_and_another_number_are_new_rows(take, stored):
    take(table([*STORIES, "5 people died in the storm on the coast"]))
    assert take(table([*STORIES, "50 people died in the storm on the coast"])).added == 1
    assert take(table([STORIES[0] + "!", "One more story", "And yet another"]), file="june.csv").added == 3
    assert stored("body")[0] == STORIES[0]


@pytest.mark.parametrize("file", ["news.csv", "corrected.csv"])
def test_rows_with_ids_are_updated_in_place(take, stored, file):
    take(table(STORIES, "1234"))
    ids = stored("id")
    rewritten = ["Quite another wording", *STORIES[1:]]
    assert take(table(rewritten, "1234"), file=file).updated == 1
    assert stored("id", "body") == list(zip(ids, rewritten, strict=True))


@pytest.mark.parametrize("file", ["news.csv", "test.csv"])
def test_ids_that_restart_or_shift_overwrite_nothing(take, stored, file):
    take(table(STORIES[:2], "12"))
    assert take(table(STORIES[2:], "12"), file=file).added == 2
    assert take(table([STORIES[3], "A story added at the end"], "12"), file=file).added == 1
    assert stored("body")[:4] == STORIES


@pytest.mark.parametrize("ids", [None, "12", ["news_0001", "news_0002"]])
@pytest.mark.parametrize(
    ("other", "label"),
    [
        ([STORIES[0].replace("Monday", "Sunday"), STORIES[1].replace("north", "south")], "fake"),
        ([STORIES[0].replace("was", "was not"), STORIES[1].replace("expect", "never expect")], "fake"),
        ([STORIES[0].replace("river", "liver"), STORIES[1].replace("rice", "ice")], "real"),
    ],
)
def test_a_file_of_similar_texts_that_say_something_else_overwrites_nothing(take, stored, ids, other, label):
    take(table(STORIES[:2], ids))
    result = take(table(other, ids, label), file="other.csv")
    assert stored("body") == [*STORIES[:2], *other]
    assert any("has a similar text: 2 rows" in note for note in result.notes)


def test_the_next_bulletin_and_a_repost_at_another_address_are_new_rows(take, stored):
    bulletin = " ".join(STORIES * 2) + " The ministry counted {} new patients."
    take(table([bulletin.format(120)]))
    assert take(table([bulletin.format(135)]), file="tuesday.csv").added == 1
    assert take(table([bulletin.format(135).replace("counted", "found")]), file="fixes.csv").updated == 1
    take(f"text,url\n{STORIES[0]},https://a.example/1\n", file="a.csv")
    assert take(f"text,url\n{STORIES[0]}.,https://b.example/7\n", file="b.csv").added == 1


def test_a_new_row_does_not_overwrite_a_similar_one_that_left_from_elsewhere(take, stored):
    take(table(STORIES))
    friday = STORIES[0].replace("Monday", "Friday")
    take(table([*STORIES[1:], friday]))
    assert stored("body") == [*STORIES, friday]


def test_a_repost_among_the_rows_that_came_and_went_is_new(take, stored):
    take(table([*STORIES[:3], *"abcdef"]))
    assert take(table([*"abcdef", "One story", "Its neighbour", STORIES[0] + "!"])).added == 3
    assert stored("body")[0] == STORIES[0]


def test_a_sorted_file_corrects_a_typing_error(take, stored):
    take(table(STORIES))
    corrected = STORIES[0].replace("bridge", "brigde")
    take(table(sorted([corrected, *STORIES[1:]])))
    assert stored("body") == [corrected, *STORIES[1:]]


def test_a_word_is_corrected_in_its_place_though_rows_above_were_deleted(take, stored):
    take(table(STORIES))
    corrected = STORIES[2].replace("arrives", "came")
    assert take(table([STORIES[1], corrected, STORIES[3]]), replace=True).updated == 1
    assert stored("body") == [STORIES[1], corrected, STORIES[3]]


def test_a_file_that_grows_takes_no_id_of_another_file(take, stored):
    take(table(STORIES, "1234"), file="train.csv")
    take(table(["One test story", "Its neighbour"], "12"), file="test.csv")
    assert take(table(["One test story", "Its neighbour", "A later one"], "123"), file="more.csv").added == 1
    assert stored("body")[:4] == STORIES


def test_ids_that_were_counted_again_overwrite_no_neighbour(take, stored):
    stories = [*"abcdef", *STORIES]
    take(table(stories, range(10)))
    take(table([*stories[:7], STORIES[2] + ".", STORIES[3]], range(9)))
    assert stored("body")[6:] == [*STORIES[:2], STORIES[2] + ".", STORIES[3]]


@pytest.mark.parametrize(
    ("ids", "corrected"),
    [
        ("1234", STORIES[2].replace("arrives", "came")),
        ([f"131500000000000000{n}" for n in range(4)], "Quite another wording"),
    ],
)
def test_one_row_with_its_id_corrects_that_row(take, stored, ids, corrected):
    take(table(STORIES, ids))
    take(table([corrected], ids[2:3]), file="fixes.csv")
    assert stored("body") == [*STORIES[:2], corrected, STORIES[3]]


def test_a_corrected_row_keeps_its_id_when_the_first_file_comes_again(take, stored):
    take(table(STORIES))
    ids = stored("id")
    take(table([STORIES[1] + "."]), file="fixes.csv")
    take(table(STORIES), split="test")
    assert stored("id", "body") == list(zip(ids, STORIES, strict=True))


def test_a_persons_edits_outlast_a_corrected_file(take, stored, workspace):
    take(table(STORIES))
    curate.edit(workspace, stored("id")[0], label="fake", headline="Bridge")
    result = take(table([STORIES[0] + ".", *STORIES[1:]], label="real"))
    assert stored("headline", "body", "label")[0] == ("Bridge", STORIES[0] + ".", F)
    assert any("as you ruled" in note for note in result.notes)


def test_a_row_that_became_a_claim_stays_one(take, stored, workspace):
    take(table(STORIES, "1234"))
    store_proposal(workspace, stored("id")[3], "Garlic cures every disease")
    take(table([*STORIES[:3], "No, garlic cures nothing"], "1234"), split="test")
    assert stored("kind", "hold")[3] == ("claim", "proposed")
    assert stored("headline", "body")[3] == ("Garlic cures every disease", "")


def test_wrong_names_are_refused(take, workspace):
    take("text\na\n")
    with pytest.raises(UsageError, match="Choose from: news"):
        withdraw_import(workspace, "nwes")
    with pytest.raises(UsageError, match="only in case"):
        take("text\na\n", name="News")
