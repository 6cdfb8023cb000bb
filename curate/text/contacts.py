"""Phone numbers and e-mail addresses, in any digits."""

import pandas as pd
import regex

from curate.text.tokens import ascii_digits

PHONE_MASK, EMAIL_MASK = "[phone]", "[e-mail]"
_AT = r"(?:@| @ | ?[(\[]at[)\]] ?)"
_OTHER_LETTER = r"(?:(?![A-Za-z])[\p{L}\p{M}])"
_EMAILS = (
    rf"(?<![A-Za-z0-9])[A-Za-z0-9][A-Za-z0-9._+-]{{0,63}}{_AT}(?:[A-Za-z0-9-]{{1,63}}\.){{1,5}}[A-Za-z]{{2,24}}",
    # Text that was converted from an older font can have its addresses in the letters of another script.
    rf"\b{_OTHER_LETTER}[\w.]{{0,63}}@(?:[\w-]{{1,63}}\.){{1,5}}{_OTHER_LETTER}{{2,24}}",
)
_GAP = r"[\p{Zs}\p{Pd}\p{Cf}()]{0,3}"
_PHONES = (
    rf"(?:\+ ?|00)[1-9](?:(?:{_GAP}|\.)[0-9]){{7,13}}",
    rf"(?![0-9]{{9}}\b)\(?(?:88|98)?0[1-9](?:{_GAP}[0-9]){{7,10}}",
    r"0[1-9][0-9]{0,2}(?:\.[0-9]{2,4}){2,4}(?<=[0-9.]{12})",
    # The forms of countries that dial no leading zero.
    r"(?:8 )?\([0-9]{1,4}\) ?[0-9]{3,5}[ .-]?[0-9]{2}[ -]?[0-9]{1,2}",
    r"(?:1[ .-])?[0-9]{3}[ .-][0-9]{3,4}[ .-][0-9]{4}",
    r"(?:[0-9]{2} )?[0-9]{3}(?: [0-9]{2}){2,3}(?<=[0-9 ]{12})",
    r"1-?800(?:[ -]?[0-9]){6,7}",
    # An amount of money this long nearly always ends in zeros.
    r"[2-9](?:[0-9]{2}[ -][0-9]{7}|[0-9]{4}[ -][0-9]{5}|[0-9]{9,12})(?<!000)",
)
_FURTHER_LINES = r"(?: ?/ ?[0-9]{6,8}\b(?![ -][0-9]))*"
_NOT_A_DATE = r"(?![0-9]{2}[ -][0-9]{1,2}[ -](?:19|20|1[34])[0-9]{2}\b)"
# A comma or a slash after four digits separates two numbers. Elsewhere it is part of one longer figure.
_STARTS = r"(?:(?<![0-9A-Za-z_%+]|[0-9][.,:/-])|(?<=[0-9]{4}[,/]))"
_ENDS = r"(?![0-9A-Za-z]|[.:][0-9]|,[0-9]{1,3}\b(?![ -][0-9]))"
_NOT_IN_A_LINK = r"(?<!(?:https?://|www\.)(?!wa\.me/|api\.whatsapp\.com/|t\.me/)[!-~]*)"
_CONTACT = regex.compile(
    f"(?P<email>{'|'.join(_EMAILS)})|(?=[0-9+(]){_STARTS}{_NOT_A_DATE}{_NOT_IN_A_LINK}"
    f"(?:{'|'.join(_PHONES)}){_ENDS}{_FURTHER_LINES}"
)
_POSSIBLE = r"@|[(\[]at[)\]]|(?:\p{Nd}[\p{Zs}\p{Pd}\p{Cf}().]{0,3}){8}"


def contacts_in(texts: "pd.Series[str]") -> "pd.Series[str]":
    """The first phone number or e-mail address of each text that has one."""
    found = {
        index: regex.sub(_AT, "@", match[0])
        for index, text in texts[_may_hold_one(texts)].items()
        if (match := _CONTACT.search(ascii_digits(text)))
    }
    return pd.Series(found, dtype="str")


def hide_contacts(text: str) -> str:
    for match in reversed(list(_CONTACT.finditer(ascii_digits(text)))):
        text = text[: match.start()] + (EMAIL_MASK if match["email"] else PHONE_MASK) + text[match.end() :]
    return text


def without_contacts(texts: "pd.Series[str]") -> "pd.Series[str]":
    """`hide_contacts` of a whole column."""
    possible = _may_hold_one(texts)
    return texts.mask(possible, texts[possible].map(hide_contacts)) if possible.any() else texts


def _may_hold_one(texts: "pd.Series[str]") -> "pd.Series[bool]":
    """A quick pass in Arrow, which spares most texts the slow pattern."""
    return texts.astype("str").str.contains(_POSSIBLE, na=False)
