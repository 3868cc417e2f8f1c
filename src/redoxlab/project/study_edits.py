"""Changes settings in the text of a study file, and keeps its comments and its other lines.

It works on ruamel.yaml's nodes. Unlike its dictionaries, they may repeat a section.
"""

import copy
import io
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode

from redoxlab.findings import flow_yaml
from redoxlab.project.yaml_text import load_yaml
from redoxlab.study import Rectangle

Key = tuple[str, ...]  # such as ("optimization", "bounds", "pH")
Edits = dict[Key, Any]  # None takes a setting out


def edited(text: str, edits: Edits) -> str:
    """Returns the text with these settings. One that is already so changes nothing."""
    for key, value in edits.items():
        if _with_setting(settings := load_yaml(text), key, value) != settings:
            root = _library().compose(plain := text.replace("\r\n", "\n"))
            new = _with_lost_comments(_text_of(_with_node(root, key, value)), plain, key[0])
            text = new.replace("\n", "\r\n") if "\r\n" in text else new
    return text


def edits_in(line: str, text: str) -> Edits:
    """Returns what it would do to paste a question's line at the end of the file."""

    def leaves(new: Any, old: Any, key: Key) -> Iterator[tuple[Key, Any]]:
        if isinstance(new, dict):
            for name, value in new.items():
                yield from leaves(value, _as_mapping(old).get(name), (*key, name))
        else:
            yield key, [*_as_mapping(old), *new] if isinstance(new, list) else new

    return dict(leaves(load_yaml(line), load_yaml(text), ()))


def differences(before: Any, after: Any, key: Key = ()) -> Iterator[tuple[Key, Any, Any]]:
    """Yields each setting that differs, with its two values. One that is not given is None."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in dict.fromkeys([*before, *after]):
            yield from differences(before.get(name), after.get(name), (*key, name))
    elif before != after:
        yield key, before, after


def study_text(settings: Mapping[str, Any]) -> str:
    """Returns a new file, with a line for each setting."""
    lines = []
    for section, entries in settings.items():
        if isinstance(entries, dict):
            lines += [
                f"{section}:",
                *(f"  {yaml_line(name, entry)}" for name, entry in entries.items()),
            ]
        else:
            lines.append(yaml_line(section, entries))
    return "\n".join(lines) + "\n"


def yaml_line(name: str | int, value: Any) -> str:
    """Returns a setting on one line."""
    return f"{name if str(name).isidentifier() else flow_yaml(name)}: {_flow(value)}"


def rectangle_settings(table: Rectangle) -> dict[str, Any]:
    """Returns it as a study file has it, with no list around a single name."""
    settings = table.model_dump(exclude_defaults=True)
    for key in {"beside", "above", "only"} & set(settings):
        settings[key] = {at: n if n[1:] else n[0] for at, n in settings[key].items()}
    return settings


def _as_mapping(value: Any) -> dict[str, Any]:
    """Returns a group of settings. Targets may also be written as one name, or as a list."""
    if isinstance(value, dict):
        return value
    names = [] if value is None else value if isinstance(value, list) else [value]
    return {str(name): {} for name in names}


def _with_setting(settings: Any, key: Key, value: Any) -> Any:
    """Returns a copy of loaded settings with one changed."""
    if not key:
        return value
    group = _as_mapping(settings)
    if value is None and key[0] not in group:
        return settings
    changed = group | {key[0]: _with_setting(group.get(key[0]), key[1:], value)}
    return {n: v for n, v in changed.items() if not (n == key[0] and v is None and not key[1:])}


def _library() -> YAML:
    library = YAML()
    library.indent(mapping=2, sequence=4, offset=2)
    library.preserve_quotes, library.width = True, 10**6
    return library


def _text_of(root: Node) -> str:
    text = io.StringIO()
    _library().serialize(root, text)
    return text.getvalue()


def _with_node(mapping: MappingNode, key: Key, value: Any) -> MappingNode:
    """Returns a changed copy, so that an alias of this mapping keeps what it had."""
    name, rest, pairs = key[0], key[1:], list[tuple[Node, Node]]()
    named = [node for label, node in mapping.value if label.value == name]
    # A section that comes again gets the value where it has the setting, and loses it elsewhere.
    home = max(named, key=lambda node: _depth(node, rest), default=None)
    for label, node in mapping.value:
        here = value if node is home else None
        if label.value != name or (rest and here is None and not _depth(node, rest)):
            pairs.append((label, node))
        elif rest and isinstance(node, MappingNode):
            pairs.append((label, _with_node(node, rest, here)))
        elif rest or here is not None:
            wanted = _with_setting(_names_in(node), rest, here) if rest else here
            pairs.append(_entry(name, wanted, label, node))
    pairs += [_entry(name, _with_setting(None, rest, value))] * (not named and value is not None)
    changed = copy.copy(mapping)
    changed.value, changed.anchor = pairs, None
    return changed


def _depth(node: Node, key: Key) -> int:
    """Returns how many of the key's names lead on from this node."""
    if not key or isinstance(node, MappingNode):
        found = (inner for label, inner in node.value if label.value == key[0]) if key else ()
        return max((1 + _depth(inner, key[1:]) for inner in found), default=0)
    return int(key[0] in _names_in(node))


def _names_in(node: Node) -> list[str]:
    """Returns the names that stand in place of a group of settings: several, one or none."""
    items = [node] if isinstance(node, ScalarNode) else node.value
    return [item.value for item in items if not str(item.tag).endswith(":null")]


def _entry(
    name: str, value: Any, old_label: Node | None = None, old: Node | None = None
) -> tuple[Node, Node]:
    """Returns a new name and value, with the comment that stood beside the old."""
    label, node = _library().compose(yaml_line(name, value)).value[0]
    if old_label and old and (isinstance(old, ScalarNode) or getattr(old, "flow_style", False)):
        label, node.comment = old_label, old.comment
    return label, node


def _with_lost_comments(new: str, old: str, section: str) -> str:
    """Puts the comments that stood within a removed setting above its section."""
    lost = (_comments(old) - _comments(new)).elements()
    lines, labels = new.splitlines(True), (label for label, _ in _library().compose(new).value)
    at = next((label.start_mark.line for label in labels if label.value == section), len(lines))
    return "".join([*lines[:at], *(f"{comment}\n" for comment in lost), *lines[at:]])


def _comments(text: str) -> Counter[str]:
    """Counts the comments, which are whatever follows a # between the tokens."""
    between = list(text)
    for token in _library().scan(text):
        if token.id == "<scalar>":
            span = slice(token.start_mark.index, token.end_mark.index)
            between[span] = " " * len(between[span])
    lines = (line.partition("#") for line in "".join(between).splitlines())
    return Counter((mark + rest).strip() for _, mark, rest in lines if mark)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(yaml_line(name, entry) for name, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    return str(value).lower() if isinstance(value, bool) else flow_yaml(value)
