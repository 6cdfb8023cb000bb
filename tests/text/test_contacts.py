import pandas as pd
import pytest

from curate.text.contacts import contacts_in, hide_contacts, without_contacts

PHONES = (
    *(
        "০১৭০০০০০০০০",
        "01700-000000",
        "+880 1700 000000",
        "۰۹۱۲۰۰۰۰۰۰۰",
        "۰۲۱–۸۸۰۰\u200c۰۰۰۰",
        "(202) 555-0100",
    ),
    *("98765 43210", "९८७६५४३२१०", "0712 345 678", "081-234-5678", "(11) 91234-5678", "06.12.34.56.78"),
    *("984-1234567", "131 2345 6789", "8 (912) 345-67-89", "612 34 56 78", "011 22391014 / 22302441"),
)
EMAILS = ("a.b@example.org", "a_b [at] example.org", "a.b @ example.co.uk", "ধন@বীধসঢ়ষব.ড়ৎম")


@pytest.mark.parametrize("before", ["যোগাযোগ: ", "যোগাযোগ-", "২০২০, "])
@pytest.mark.parametrize("contact", [*PHONES, *EMAILS])
def test_a_contact_is_found_and_hidden(contact, before):
    texts = pd.Series(["nothing", f"{before}{contact}। শেষ", None], dtype="str")
    assert list(contacts_in(texts).index) == [1]
    mask = "[phone]" if contact in PHONES else "[e-mail]"
    assert without_contacts(texts).fillna("").tolist() == ["nothing", f"{before}{mask}। শেষ", ""]


@pytest.mark.parametrize("between", [",", "/", ", ", " "])
def test_every_number_of_a_list_is_hidden(between):
    assert hide_contacts(between.join(["01700000001", "01800000002"])) == f"[phone]{between}[phone]"


def test_a_link_that_dials_a_number_is_hidden():
    assert hide_contacts("https://wa.me/8801700000001") == "https://wa.me/[phone]"


@pytest.mark.parametrize(
    "text",
    [
        *("১২,৩৪,৫৬,৭৮,৯০১ টাকা", "01-02-2020 1030", "2019-2020 2021", "3.01234567890", "10 000 000 000 000"),
        *("https://example.org/status/01234567890", "thanks @someone.else", "1234567890123456789"),
        *("https://example.org/news-9876543210", "5000000000 taka", "43324834 samples", "01.02.2020"),
    ],
)
def test_other_figures_are_not_contacts(text):
    assert contacts_in(pd.Series([text], dtype="str")).empty
