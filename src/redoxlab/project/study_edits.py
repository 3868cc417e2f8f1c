"""Change settings in the text of a study file, and leave the rest of it as it was typed.

A round trip through a YAML library would refuse the repeated sections that a study may have.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from redoxlab.errors import StudyError
from redoxlab.findings import flow_yaml
from redoxlab.project.yaml_text import load_yaml

Key = tuple[str, ...]  # such as ("optimization", "bounds", "pH")
Edits = dict[Key, Any]  # None takes a setting out


class _Entry(NamedTuple):
    parent: yaml.MappingNode
    key: yaml.Node
    value: yaml.Node


def edited(text: str, edits: Edits) -> str:
    for key, value in edits.items():
        expected = _with(load_yaml(text), key, value)
        try:
            text = _edited(text, key, value)
            is_right = _said(load_yaml(text)) == _said(expected)
        except yaml.YAMLError:
            is_right = False
        if not is_right:
            raise StudyError(
                f"{'.'.join(key)} cannot be changed alone, as when an alias (*name) repeats it. "
                "Change it in the study file."
            )
    return text


def edits_in(line: str, text: str) -> Edits:
    """What it would do to paste a question's line at the end of the file."""

    def leaves(new: Any, old: Any, key: Key) -> Iterator[tuple[Key, Any]]:
        if isinstance(new, dict):
            for name, value in new.items():
                yield from leaves(value, _as_mapping(old).get(name), (*key, name))
        else:
            yield key, [*_as_mapping(old), *new] if isinstance(new, list) else new

    return dict(leaves(load_yaml(line), load_yaml(text), ()))


def study_text(settings: Mapping[str, Any]) -> str:
    """A new file, with a line for each setting."""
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


def _edited(text: str, key: Key, value: Any) -> str:
    root: Any = yaml.compose(text, yaml.SafeLoader)
    found = _entries(root, key)
    if found[1:] or (found and value is None):
        return _edited(_removed(text, found[-1]), key, value)
    if found:
        return _replaced(text, found[0], value)
    if value is None and _with(load_yaml(text), key, None) == load_yaml(text):
        return text
    depth = next(n for n in range(len(key) - 1, -1, -1) if n == 0 or _entries(root, key[:n]))
    node = _entries(root, key[:depth])[0].value if depth else root
    if isinstance(node, yaml.MappingNode):
        return _inserted(text, node, yaml_line(key[depth], _with(None, key[depth + 1 :], value)))
    before = load_yaml(" " * node.start_mark.column + text[node.start_mark.index : _end(node)])
    return _replaced(text, _entries(root, key[:depth])[0], _with(before, key[depth:], value))


def _entries(root: yaml.Node, key: Key) -> list[_Entry]:
    nodes, found = [root], list[_Entry]()
    for name in key:
        parents = [node for node in nodes if isinstance(node, yaml.MappingNode)]
        found = [
            _Entry(own, *pair) for own in parents for pair in own.value if pair[0].value == name
        ]
        nodes = [entry.value for entry in found]
    return found


def _replaced(text: str, entry: _Entry, value: Any) -> str:
    return _spliced(text, entry, entry.key.end_mark.index, _end(entry.value), f": {_flow(value)}")


def _removed(text: str, entry: _Entry) -> str:
    start, end = entry.key.start_mark.index, _end(entry.value)
    if entry.parent.flow_style:
        after, before = re.match(r"\s*, *", text[end:]), re.search(r", *\Z", text[:start])
        start, end = start if after or not before else before.start(), end + len(_of(after))
    elif rest := re.match(r" *(\r?\n|\Z)", text[end:]):
        start, end = start - entry.key.start_mark.column, end + rest.end()
    else:
        end += len(_of(re.match(" *", text[end:])))
    return _spliced(text, entry, start, end, "")


def _inserted(text: str, mapping: yaml.MappingNode, line: str) -> str:
    if mapping.flow_style:
        place = _end(mapping.value[-1][1]) if mapping.value else mapping.end_mark.index - 1
        return text[:place] + ", " * bool(mapping.value) + line + text[place:]
    place = _end(mapping)
    place += len(_of(re.match(r"[^\r\n]*", text[place:])))
    indent = " " * mapping.value[0][0].start_mark.column
    return text[:place] + _newline(text) + indent + line + text[place:]


def _spliced(text: str, entry: _Entry, start: int, end: int, new: str) -> str:
    """A comment within what goes moves to a line above."""
    between = list(text[:end])
    for node in [entry.key, *_scalars(entry.value)]:
        span = slice(node.start_mark.index, min(end, node.end_mark.index))
        between[span] = " " * len(between[span])
    line = text.rfind("\n", 0, entry.key.start_mark.index) + 1
    indent = _of(re.match(" *", text[line:]))
    comments = re.findall(r"#[^\r\n]*", "".join(between[start:]))
    above = "".join(indent + comment + _newline(text) for comment in comments)
    return text[:line] + above + text[line:start] + new + text[end:]


def _end(node: yaml.Node) -> int:
    """A block's own end lies beyond the comments and the line breaks that follow it."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.end_mark.buffer[: node.end_mark.index].rstrip())  # type: ignore[index]
    if node.flow_style:  # type: ignore[attr-defined]
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


def _scalars(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.ScalarNode):
        return [node]
    is_a_mapping = isinstance(node, yaml.MappingNode)
    parts = [part for pair in node.value for part in pair] if is_a_mapping else node.value
    return [scalar for part in parts for scalar in _scalars(part)]


def _of(match: re.Match[str] | None) -> str:
    return match[0] if match else ""


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def yaml_line(name: str | int, value: Any) -> str:
    """Returns a setting on one line."""
    return f"{name if str(name).isidentifier() else flow_yaml(name)}: {_flow(value)}"


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(yaml_line(name, entry) for name, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    return str(value).lower() if isinstance(value, bool) else flow_yaml(value)


def _as_mapping(value: Any) -> dict[str, Any]:
    """Targets may be written as one name, or as a list of names."""
    if isinstance(value, dict):
        return value
    names = [] if value is None else value if isinstance(value, list) else [value]
    return {str(name): {} for name in names}


def _with(settings: Any, key: Key, value: Any) -> Any:
    if not key:
        return value
    own = _as_mapping(settings)
    if value is None and key[0] not in own:
        return settings
    changed = own | {key[0]: _with(own.get(key[0]), key[1:], value)}
    return {n: v for n, v in changed.items() if not (n == key[0] and v is None and not key[1:])}


def _said(settings: Any) -> Any:
    """An empty section says the same as a blank one."""
    if isinstance(settings, dict):
        return {str(name): _said(entry) for name, entry in settings.items()} or None
    return list(map(_said, settings)) if isinstance(settings, list | tuple) else settings
