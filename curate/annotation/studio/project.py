"""A round as a Label Studio project, and an annotation as an answer."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from curate.annotation.forms import EDIT
from curate.annotation.guidelines import as_html
from curate.annotation.wording import wording
from curate.schemas.annotation import Round
from curate.text.profiles import profile

ANSWER, REASON, WORDING = "answer", "reason", "wording"
_REASON_KEYS = ("qwertyuiop", "asdfghjkl")
_STYLE = Path(__file__).with_name("form.css")


def project_settings(round_: Round, *, is_managed: bool) -> dict[str, Any]:
    return {
        "label_config": label_config(round_, is_managed=is_managed),
        "expert_instruction": as_html(round_.guidelines),
        # The managed server shows the guidelines itself.
        "show_instruction": bool(round_.guidelines.strip()) and not is_managed,
        "show_skip_button": round_.kind != "screening",
        "skip_queue": "REQUEUE_FOR_ME" if round_.kind == "adjudication" else "REQUEUE_FOR_OTHERS",
        # With one place an item, a visitor who opened or answered it would keep it from its annotator.
        "maximum_annotations": 1 if is_managed else 2,
        "enable_empty_annotation": False,
        "show_collab_predictions": False,
    }


def label_config(round_: Round, *, is_managed: bool = False) -> str:
    direction = "rtl" if profile(round_.language).right_to_left else "ltr"
    root = Element("View", className=f"columns {direction}")
    SubElement(root, "Style").text = _STYLE.read_text("utf-8")
    _reading(SubElement(root, "View", className="reading"), round_)
    asking = SubElement(root, "View", className="asking")
    _asking(asking, round_)
    if round_.kind == "practice" and not is_managed:
        _text(_shown_after(asking, None), "solution", "note")
    if round_.form.is_claim:
        # On a phone the question then stands between the claim and its long fact-check.
        evidence = SubElement(root, "View", className="evidence")
        _text(evidence, "evidence", "item mixed note", wording(round_.language).messages["fact_check"])
    return tostring(root, encoding="unicode")


def _reading(column: Element, round_: Round) -> None:
    item, words = f"item {round_.direction}", wording(round_.language).messages
    if round_.form.is_paraphrase:
        _text(column, "original", item, words["original"])
        _text(column, "body", item, words["new_text"])
        return
    if round_.layout != "joined":
        _text(column, "headline", f"{item} headline")
    if round_.layout != "headline":
        _text(column, "body", item)
    if round_.kind == "adjudication":
        _text(column, "votes", "item mixed note", words["why_asked"])
        _text(column, "evidence", "item mixed note", words["evidence"])


def _asking(column: Element, round_: Round) -> None:
    form, target = round_.form, _target(round_)
    words, questions = wording(round_.language).messages, wording(round_.language).questions
    _header(column, form.question)
    answers = _choices(column, ANSWER, target, words["choose_answer"])
    for number, choice in enumerate(form.choices, 1):
        _choice(answers, choice.title, choice.value, str(number) if number < 10 else None)
    for choice, keys in zip(form.choices, _REASON_KEYS, strict=False):
        if not choice.reasons:
            continue
        panel = _shown_after(column, choice.value)
        _header(panel, questions[choice.value])
        reasons = _choices(panel, f"{REASON}_{choice.value}", target, words["choose_reason"])
        for place, reason in enumerate(choice.reasons):
            _choice(reasons, choice.title_of(reason), reason, keys[place : place + 1])
    if form.is_paraphrase:
        _wording(_shown_after(column, EDIT), round_, words["wording"], "$body")
    elif form.is_claim:
        _wording(_shown_after(column, EDIT), round_, words["wording"], "$headline")
    elif round_.kind == "adjudication" and form.is_label:
        _wording(column, round_, words["wording"], "$wording")


def _target(round_: Round) -> str:
    return "headline" if round_.layout == "headline" else "body"


def _shown_after(parent: Element, answer: str | None) -> Element:
    condition = {"whenChoiceValue": answer} if answer else {}
    return SubElement(parent, "View", condition, visibleWhen="choice-selected", whenTagName=ANSWER)


def _text(parent: Element, key: str, classes: str, heading: str | None = None) -> None:
    if heading:
        _header(parent, heading)
    SubElement(SubElement(parent, "View", className=classes), "Text", name=key, value=f"${key}")


def _wording(parent: Element, round_: Round, heading: str, prefilled: str) -> None:
    _header(parent, heading)
    box = SubElement(parent, "View", className=f"item {round_.direction}")
    limits = {"rows": "5", "maxSubmissions": "1", "editable": "true", "showSubmitButton": "false"}
    SubElement(box, "TextArea", limits, name=WORDING, toName=_target(round_), value=prefilled)


def _header(parent: Element, text: str) -> None:
    SubElement(parent, "Header", value=_literal(text), size="4")


def _choices(parent: Element, name: str, target: str, when_missing: str) -> Element:
    required = {"required": "true", "requiredMessage": when_missing}
    return SubElement(parent, "Choices", required, name=name, toName=target, choice="single-radio")


def _choice(parent: Element, title: str, value: str, hotkey: str | None) -> None:
    SubElement(parent, "Choice", {"hotkey": hotkey} if hotkey else {}, value=_literal(title), alias=value)


def _literal(text: str) -> str:
    """A dollar sign would name a field of the task, unless invisible word joiners surround it."""
    return " ".join(text.replace("$", "\u2060$\u2060").split())


def written_in(annotation: dict[str, Any]) -> dict[str, list[str]]:
    """The choices and texts of an annotation, by control. The server stores any shape that it is sent."""
    written: dict[str, list[str]] = {}
    results = annotation.get("result")
    for result in results if isinstance(results, list) else ():
        match result:
            case {"from_name": str(name), "value": {"choices": list(values)} | {"text": list(values)}}:
                # Half of an emoji is valid JSON, but cannot be stored.
                texts = (
                    value.encode(errors="replace").decode() for value in values if isinstance(value, str)
                )
                written.setdefault(name, []).extend(texts)
    return written
