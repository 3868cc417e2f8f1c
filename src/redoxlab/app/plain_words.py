"""Messages for a screen, whose reader knows no setting and no command."""

import re

from pydantic import BaseModel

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


def _plain_line(line: str, screen: str) -> str:
    line = _ASIDE.sub("", line)
    if lead := _LEAD.match(line):
        subject, rest = (lead[1] or "").removesuffix(".kind"), line[lead.end() :]
        line = f"{subject}: {rest}" if subject else rest[:1].upper() + rest[1:]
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
