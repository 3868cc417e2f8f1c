"""Rewords messages for a screen, whose reader knows no setting and no command."""

import re

from pydantic import BaseModel

from redoxlab.findings import Finding, question, setting_line
from redoxlab.study import Study

_SECTIONS = {
    name: list(field.annotation.model_fields)
    for name, field in Study.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
}
_SETTINGS = "|".join(rf"{name}\.(?:{'|'.join(keys)})\b" for name, keys in _SECTIONS.items())
_SETTING = re.compile(
    rf"\b(?:{_SETTINGS}|targets(?=[.:]\S| ?: \{{)|under targets|output_dir)|\s--[a-z]+"
    r"|\b(?:redoxlab (?:next|new|design|clean|init)|kedro run|(?:kind|goal|range|add): \S)"
)
_LEAD = re.compile(
    rf"^(?:{_SETTINGS}|targets|optimization|data|output_dir|--target)"
    r"(?:\.([^:]+?))?(?:, number \d+)?: "
)
_ASIDE = re.compile(rf" \((?:{_SETTINGS})[^)]*\)")
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z']|[a-z]+\.[a-z]|redoxlab )")
_LINE_ON_OFFER = re.compile(r"If ([^.]+), add this line to the study file: (.+)")
_A_NAME = re.compile(r"\S*[._A-Z]\w")  # as pH or runs.csv, whose first letter must stay
_DECIMAL_MARKS = {"Commas are decimal marks": "comma", "Points are decimal marks": "point"}
_ONLY_LEADS_IN = ("If ", "To ", "For ", "Until ", "Otherwise")
# Where the app has a control for a setting that a message names.
_PLACES = {
    "data.tables": "Under Check, you can point at the readings in the sheet.",
    "data.exclude": "Under Check, you can leave out a row.",
    "columns.roles": "Under Check, you can give the rig's size, or say what a column measures.",
    "columns.": "Under Check, you can say what each column is.",
    "under targets": "Under Check, you can say what each column is.",
    "kind: re": "Under Check, you can say what kind of result it is.",
    "optimization.": "Under Decide, you can set goals and limits.",
}


def plain(message: str, screen: str = "") -> str:
    """Leaves out what only a study file can do, and names any other screen that can do it."""
    lines = (_plain_line(line, screen) for line in message.splitlines())
    return "\n".join(dict.fromkeys(filter(None, lines)))


def as_a_question(problem: str) -> Finding:
    """Returns an error with an answer for each setting that it offers as a way out."""
    answers = {_capitalised(case): line for case, line in _LINE_ON_OFFER.findall(problem)}
    if "data.decimal" in problem:
        answers |= {text: setting_line("data.decimal", m) for text, m in _DECIMAL_MARKS.items()}
    return question("problem", problem, answers)


def first_sentence(message: str) -> str:
    return _SENTENCE_END.split(plain(message))[0]


def _capitalised(text: str) -> str:
    return text if _A_NAME.match(text) else text[:1].upper() + text[1:]


def _plain_line(line: str, screen: str) -> str:
    line = _ASIDE.sub("", line)
    if lead := _LEAD.match(line):
        subject, rest = (lead[1] or "").removesuffix(".kind"), line[lead.end() :]
        line = f"{subject}: {rest}" if subject else _capitalised(rest)
    kept, places = [], []
    for sentence in _SENTENCE_END.split(line):
        if (named := _SETTING.search(sentence)) is None:
            kept.append(sentence)
            continue
        places += [text for name, text in _PLACES.items() if name in sentence][:1]
        start = re.sub(r"[,;:][^,;:]*$|^[^,;:]*$", "", sentence[: named.start()])
        kept += [f"{start}."] * (bool(start) and not start.startswith(_ONLY_LEADS_IN))
    if not kept:  # as in "columns.meanings says so"
        return re.sub(rf"(?:{_SETTINGS})(?:\.\w+)*", "the study", line)
    return " ".join([*kept, *(text for text in places[:1] if f"Under {screen}," not in text)])
