import pytest

from curate.curation.audit.run import audit
from tests.curation.audit.invented import check, ids, invented_rows, store


def test_urdu_is_not_taken_for_a_stray_language(workspace):
    headlines = [
        "حکومت کا نیا اعلان",
        "کراچی میں بارش سے سڑکیں بند",
        "وزیر اعظم کا دورہ چین",
        "ڈالر مہنگا ہو گیا",
    ]
    rows = [
        row | {"lang": "ur", "headline": f"{headlines[number % 4]} {number}", "body": ""}
        for number, row in enumerate(invented_rows(20))
    ]
    assert check(workspace, rows, "language").severity == "ok"


@pytest.mark.parametrize(
    ("name", "lang", "body"),
    [
        ("language", "bn", "This page could not be found on the server. " * 9),
        ("language", "fa", "یہ خبر اردو میں ہے اور بڑے لوگ اسے پڑھتے ہیں " * 5),
        ("language", "fa", "هذه مقالة باللغة العربية عن المدينة " * 9),
        ("garbled", "bn", "খবর".encode().decode("cp1252")),
        ("garbled", "fa", "خبر مهم".encode().decode("cp1252")),
        ("garbled", "bn", "খবর \ufffd"),
        ("garbled", "bn", "???? ??? ?????"),
        ("garbled", "bn", "<p>খবর</p>"),
        ("contact_details", "bn", "ফোন: ০১৭০০-০০০০০০।"),
        ("contact_details", "fa", "تماس با ۰۹۱۲ ۰۰۰ ۰۰۰۰"),
        ("contact_details", "en", "Write to desk@example.org."),
    ],
)
def test_one_faulty_row_is_flagged(workspace, name, lang, body):
    rows = invented_rows(30, lang=lang)
    rows[7] |= {"headline": "", "body": body}
    found = check(workspace, rows, name)
    assert (found.severity, ids(found.rows)) == ("warn", {rows[7]["id"]})


def test_unreadable_dates_and_ids_that_restart(workspace):
    rows = invented_rows(40)
    for number, row in enumerate(rows):
        row["extra"] = {"Date": str(row["published"]), "id": str(number % 30), "category_id": str(number % 3)}
    rows[0] |= {"published": None, "extra": rows[0]["extra"] | {"Date": "ম্বর ২০, ২০১৮"}}
    result = audit(store(workspace, rows), checks=["date_formats", "repeated_ids"])
    assert ids(result.check("date_formats").rows) == {rows[0]["id"]}
    assert ids(result.check("repeated_ids").rows) == ids(rows[:10] + rows[30:])
