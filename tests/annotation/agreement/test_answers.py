import json

import pandas as pd
import pytest

from curate.annotation.agreement.answers import read_answers
from curate.schemas.annotation import Reading
from curate.schemas.errors import UsageError
from curate.tables.reader import read_table
from curate.tables.writer import write_table

WIDE = "item,north,south\n1,fake,fake\n2,real,\n3,real,fake\n4,real,real\n"
ANSWERS = [
    *(("1", "north", "fake"), ("1", "south", "fake"), ("2", "north", "real")),
    *(("3", "north", "real"), ("3", "south", "fake"), ("4", "north", "real"), ("4", "south", "real")),
]
LONG = "".join(",".join(answer) + "\n" for answer in ANSWERS)
COUNTS = "1,3,0,0\n2,1,2,0\n3,0,0,3\n4,0,3,0\n5,2,0,1\n"


@pytest.fixture
def read(tmp_path):
    def saved_and_read(content, **options):
        (tmp_path / "answers.csv").write_text(content, "utf-8")
        return read_answers(tmp_path / "answers.csv", Reading(**options))

    return saved_and_read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (WIDE, {}),
        ("item,worker,label\n" + LONG, {}),
        ("Round one\n\nTask ID;Annotator;Answer\n" + LONG.replace(",", "; ") + "2;south;\n", {}),
        ("item,worker,label\n" + LONG.replace("4,south,real", "4,South,Real."), {}),
        ("item,worker,label\n" + LONG.replace("3,south", "৩,south").replace("4,south", "4.0,south"), {}),
        ("1,2,coder,3,4\nfake,real,north,real,real\nfake,,south,fake,real\n", {}),
        ("photo,who,said\n" + LONG, {"item": "photo", "worker": "who", "label": "said"}),
        ("item,annotator,verdict\n" + LONG, {}),
        (WIDE.replace("item", "story"), {}),
        (WIDE.replace("item", ""), {}),
        ("".join(line.partition(",")[2] + "\n" for line in WIDE.splitlines()), {}),
        (WIDE.replace("real,\n", "real,NA\n"), {}),
        (WIDE.replace("real,\n", "real,skip\n"), {"missing": ["skip"]}),
        (WIDE.replace("\n", ",fake\n").replace("south,fake", "south,majority"), {}),
        (WIDE.replace("\n", ",x\n").replace("south,x", "south,desk"), {"annotators": ["north", "south"]}),
    ],
)
def test_layouts_and_spellings_give_the_same_answers(read, content, options):
    assert list(read(content, **options).itertuples(index=False, name=None)) == ANSWERS


@pytest.mark.parametrize(
    ("heading", "options"),
    [
        ("coder", {}),
        ("Annotator ID", {}),
        ("Observers", {}),
        ("rater name", {}),
        ("who", {"worker": "who"}),
        ("", {"layout": "transposed"}),
    ],
)
def test_a_row_an_annotator(read, heading, options):
    answers = read(f"{heading},1,2,3,4\nnorth,fake,real,real,real\nsouth,fake,NA,fake,real\n", **options)
    assert list(answers.itertuples(index=False, name=None)) == ANSWERS


@pytest.mark.parametrize(
    "content",
    [",x,y,z\nCoder A,1,2,1\nCoder B,1,2,2\ngold,1,2,2\n", "name,item 1,item 2,item 3\nm,1,2,1\nn,1,2,2\n"],
)
def test_the_names_of_rows_or_columns_tell_a_row_an_annotator(read, content):
    assert read(content).nunique()[["item", "worker"]].tolist() == [3, 2]


@pytest.mark.parametrize("heading", ["name", "", "কোডার"])
def test_a_few_long_rows_under_an_unknown_heading_are_not_taken_for_items(read, heading):
    content = f"{heading},u1,u2,u3,u4\nnorth,fake,real,real,real\nsouth,fake,real,fake,real\n"
    with pytest.raises(UsageError, match="--layout transposed"):
        read(content)
    assert read(content, layout="transposed")["worker"].nunique() == 2
    assert read(content, layout="wide")["worker"].nunique() == 4


def test_labels_stay_as_written(read):
    labels = ["01", "1", "-1", "+", "-", "NA", "Half True"]
    answers = read("item,worker,label\n" + "".join(f"00{n},w,{label}\n" for n, label in enumerate(labels)))
    assert answers["label"].tolist() == labels and answers["item"][0] == "000"
    assert "'NA' as a label" in answers.attrs["notes"][0]


def test_numbers_with_a_point_are_the_same_labels_and_gold_is_no_annotator(read):
    answers = read("id,a,b,gold\nx,1,1.0,1.0\ny,0,,\nz,1,0.0,0\nw,0,NA,NA\n")
    assert answers["label"].tolist() == list("110100")
    assert answers["truth"].fillna("-").tolist() == list("11-00-")


@pytest.mark.parametrize(
    "content",
    [
        "item,1,2,3\n1,1,1,2\n2,2,2,2\n3,3,3,1\n",
        "item,A,B,C\n1,A,A,B\n2,B,B,B\n3,C,C,A\n4,A,B,C\n",
        "item,ann1,ann2\n1,1,2\n2,2,1\n3,1,2\n4,2,1\n",
    ],
)
def test_annotators_may_be_named_like_labels_or_always_disagree(read, content):
    assert read(content)["worker"].unique().tolist() == content.split("\n")[0].split(",")[1:]


def test_signs_and_numbers_come_back_as_written(tmp_path):
    labels = ["+", "-", "--", "-.5", "-1e-3"]
    write_table(pd.DataFrame({"label": [*labels, "-A1"]}), tmp_path / "labels.csv")
    assert pd.read_csv(tmp_path / "labels.csv", dtype="str")["label"].tolist() == [*labels, "'-A1"]


def test_counts_and_contingency_tables(read):
    counts = read(f"subject,sport,health,other\n{COUNTS}Total,6,5,4\n")
    assert counts.attrs["layout"] == "counts" and counts["worker"].isna().all()
    assert counts["label"].value_counts().to_dict() == {"sport": 6, "health": 5, "other": 4}
    assert read("item,fake,real\n1,2,1\n2,0,5\n").attrs["layout"] == "counts"
    assert read(f"subject,rater1,rater2,rater3\n{COUNTS}").attrs["layout"] == "wide"
    table = read(",Yes,No,Total\nno,1,3,4\nyes,2,0,2\nTotal,3,3,6\n")
    assert table.groupby("item")["label"].sum().value_counts().to_dict() == {
        "NoNo": 3,
        "YesYes": 2,
        "NoYes": 1,
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("photo,who,said\n" + LONG, "--item, --worker and --label"),
        (f"subject,sport,health,other\n{COUNTS}6,1,1,0\n", "--layout wide or --layout counts"),
        ("id,a,b,c\n1,fake,fake,F\n2,real,fake,R\n", "'c' holds values that the others do not"),
        (f"subject,sport,health,other\n,(n),(n),(n)\n{COUNTS}", "must be whole numbers"),
        ("x,y,z\n1,1,2\n2,3,3\n3,1,1\n", "could be the items' ids"),
        ("fake,fake,real\nreal,real,real\nfake,real,real\nfake,fake,fake\n", "Add a header"),
        ("item,worker,label\n1,,fake\n", "row 2 has an answer but no worker"),
        ("text,label\na,fake\nb,real\n", "neither a column for each"),
        ("item,fake,real\n1,900000000,1\n", "limit of 5,000,000"),
        ("item,worker,label\n", "no answers"),
        ("id,post,worker,label\n1,p,a,fake\n2,p,b,real\n", "Name it with --item"),
        ("task,post,worker,label\nt,p,a,fake\nt,q,a,real\nt,r,a,real\n", "most rows repeat"),
        ("id,a,why a,b,why b\n1,fake,tone,fake,source\n2,real,source,fake,tone\n", "different questions"),
    ],
)
def test_what_is_ambiguous_says_so(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


def test_the_commands(command, workspace, tmp_path):
    (file := tmp_path / "answers.csv").write_text("item,worker,label\n" + LONG + "3,south,real\n")
    report = json.loads(command("agreement", file, "--json").out)
    assert report["fleiss_kappa"]["value"] == 1 and "only the last answer counts" in report["notes"][0]
    assert all({"value", "low", "high"} <= report[name].keys() for name in ("krippendorff_alpha", "gwet_ac1"))
    command("aggregate", file, "-o", "labels.csv")
    assert (workspace.root / "labels.csv").read_text().startswith("item,label,confidence\n")
    assert read_table(workspace.root / "labels.csv")["label"].tolist() == ["fake", "real", "real", "real"]
    with pytest.raises(UsageError, match="overwrite"):
        command("aggregate", file, "-o", file)
    with pytest.raises(UsageError, match="no round of that name"):
        command("agreement", "first")
