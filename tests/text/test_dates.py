from datetime import date

import jdatetime
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.text.dates import day_first_in, is_ambiguous, parse_date


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("۱۳۹۸/۰۶/۱۵", "2019-09-06"),
        ("۱۵ مهر ۱۳۹۹", "2020-10-06"),
        ("سه\u200cشنبه ۱۵ مهر ماه ۱۳۹۹ - ۱۰:۲۰", "2020-10-06"),
        ("১৫ই মার্চ ২০২৩", "2023-03-15"),
        ("প্রকাশ: ১০:৩০, জানুয়ারি ১৭, ২০১৮", "2018-01-17"),
        ("সেম্বর ১৭, ২০১৮", "2018-12-17"),
        ("১ বৈশাখ ১৪৩০", "2023-04-14"),
        ("১ পৌষ ১৪৩০", "2023-12-16"),
        ("৮ ফাল্গুন ১৪৩০", "2024-02-21"),
        ("2019-03-14T23:34:14+06:00", "2019-03-14"),
        ("August 30, 2025", "2025-08-30"),
        ("20 Aug 2022 7:46 AM IST", "2022-08-20"),
        ("Sat, 02 Jan 2021 09:00:00 GMT", "2021-01-02"),
        ("5-Mar-21", "2021-03-05"),
        ("25.12.2020", "2020-12-25"),
        ("12/25/2020", "2020-12-25"),
        ("1600000000000", "2020-09-13"),
        (pd.Timestamp("2020-02-03 10:00"), "2020-02-03"),
    ],
)
def test_dates(written, expected):
    assert parse_date(written) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    "written",
    [
        "",
        "nan",
        float("nan"),
        None,
        pd.NaT,
        "March 2020",
        "2021-02-30",
        "yesterday",
        "01/02/2024",
        "েম্বর ২৮, ২০১৮",
    ],
)
def test_no_date_is_guessed(written):
    assert parse_date(written) is None


@pytest.mark.parametrize(
    ("written", "lang", "expected"),
    [
        ("1 जनवरी 2024", "hi", "2024-01-01"),
        ("15 مارچ، 2021ء", "ur", "2021-03-15"),
        ("12 de março de 2020", "pt", "2020-03-12"),
        ("25 เมษายน 2564", "th", "2021-04-25"),
        ("2023 අප්‍රේල් 5", "si", "2023-04-05"),
        ("25/04/2564", "th", "2021-04-25"),
        ("سه شنبه سوم شهریور ۱۳۹۴", "fa", "2015-08-25"),
        ("بیست و یکم مهرماه ۱۳۹۹", "fa", "2020-10-12"),
        ("۱۵ حمل ۱۴۰۰", "fa", "2021-04-04"),
        ("1445-03-10", "ar", "2023-09-25"),
        ("10 ربيع الأول 1445 هـ", "ar", "2023-09-25"),
        ("5 كانون الثاني/يناير 2020", "ar", "2020-01-05"),
        ("2021年4月14日", "ja", "2021-04-14"),
        ("ngày 25 tháng 04 năm 2021", "vi", "2021-04-25"),
        ("4 апреля 2021 г.", "ru", "2021-04-04"),
        ("4 באפריל 2021", "he", "2021-04-04"),
        ("12 Machi 2020", "sw", "2020-03-12"),
        ("12 MAYIS 2020", "tr", "2020-05-12"),
        ("၂၀၂၁ ဧပြီ ၄", "my", "2021-04-04"),
    ],
)
def test_dates_of_other_languages_are_read_with_or_without_the_language(written, lang, expected):
    assert parse_date(written, lang) == parse_date(written) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    ("written", "lang", "expected"),
    [
        ("1398-06-15", "fa", date(2019, 9, 6)),
        ("1420-09-01", "ar", date(1999, 12, 9)),
        ("1430-01-01", "bn", date(2023, 4, 14)),
        ("3 listopada 2020", "pl", date(2020, 11, 3)),
        ("3 listopada 2020", "hr", date(2020, 10, 3)),
        ("3 listopada 2020", None, None),
        ("መስከረም 1 2016", "am", date(2023, 9, 12)),
        ("25 เม.ย. พ.ศ. 2564", "th", date(2021, 4, 25)),
        ("2080-01-15", "ne", None),
        ("२०५९-०३-१५", "ne", None),
        ("15/03/80", "ne", None),
        ("20/03/25", "zh", None),
        ("25/03/20", "sw", date(2020, 3, 25)),
        ("၁၃၈၂-၀၃-၁၂", "my", None),
        ("25/03/2014 ዓ.ም", "am", None),
        ("መጋቢት 12 2050", "am", None),
        ("ጥር 12 ቀን 2015 ዓ.ም.", "am", date(2023, 1, 20)),
        ("tarehe 3 Agosti mwaka 2021", "sw", date(2021, 8, 3)),
        ("၂၀၂၀ ခုနှစ်၊ မတ်လ ၁၂ ရက်", "my", date(2020, 3, 12)),
        ("ថ្ងៃទី១២ ខែមីនា ឆ្នាំ២០២០", "km", date(2020, 3, 12)),
        ("5 people may 2020", "en", None),
    ],
)
def test_the_language_settles_the_calendar_and_the_month(written, lang, expected):
    assert parse_date(written, lang) == expected


def test_a_column_settles_the_order_of_day_and_month():
    assert is_ambiguous("01/02/2024")
    assert day_first_in(["01/02/2024", "25/02/2024"]) is True
    assert day_first_in(["01/02/2024", "02/25/2024"]) is False
    assert day_first_in(["25/02/2024", "02/25/2024"]) is None
    assert parse_date("01/02/2024", day_first=True) == date(2024, 2, 1)
    assert parse_date("01/02/2024", day_first=False) == date(2024, 1, 2)


@given(st.dates(date(1970, 1, 1), date(2026, 1, 1)))
def test_every_day_round_trips(day):
    jalali = jdatetime.date.fromgregorian(date=day)
    persian = f"{jalali.year}/{jalali.month}/{jalali.day}".translate(
        str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹")
    )
    bengali = day.isoformat().translate(str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯"))
    for written in (persian, bengali, day.strftime("%d %B %Y"), day.strftime("%b %d, %Y")):
        assert parse_date(written) == day


@given(st.text("0123456789১۲²/-.: marchমে", max_size=20))
def test_any_text_gives_a_plausible_date_or_none(text):
    parsed = parse_date(text)
    assert parsed is None or 1800 <= parsed.year < 2200
