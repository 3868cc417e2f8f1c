"""Finds a study's file, and merges it with the defaults and the overrides."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from redoxlab.errors import StudyError, did_you_mean
from redoxlab.models.zoo import models_for
from redoxlab.project.yaml_text import load_yaml
from redoxlab.study import Study, parse_study

Settings = dict[str, Any]

_BACKSLASHES = "In double quotes a backslash has a meaning of its own: put a path in single quotes."
_PATHS = [("output_dir",), ("data", "path"), ("prediction", "path"), ("optimization", "candidates")]


def load_study(
    conf: Path, defaults: Settings, overrides: Settings, unsaved: str | None = None
) -> tuple[Study, Path]:
    """Returns the checked study, with absolute paths, and the folder for all that its runs write.

    An `unsaved` text stands in for that of the study's file.
    """
    # Spelt out, so that a workspace's own starts from its root and not from the current folder.
    defaults = {"output_dir": Study.model_fields["output_dir"].default} | defaults
    if overrides.get("study"):
        file = _find(str(overrides["study"]), conf / "studies", Path.cwd())
    else:
        file = _find(str(defaults.get("study")), conf / "studies", conf.parent)
    written = _anchored(_read(file, unsaved), file.parent)
    overrides = _anchored(overrides, Path.cwd())
    settings = _merge(_merge(_anchored(defaults, conf.parent), written), overrides)
    _forget_replaced_table(settings, written, overrides)
    study = parse_study(settings | {"study": file.stem})
    if study.data.path is None and study.data.download is None:
        raise StudyError("data.path is missing: name the table of experiments")
    models_for(study.modelling)
    place = re.sub(r"[^\w.-]+", "_", file.stem).strip(".")
    if file.parent != (conf / "studies").resolve():
        place += f"-{_fingerprint(file, study.output_dir)}"
    return study, study.output_dir / place


def _find(name: str, bundled: Path, folder: Path) -> Path:
    for file in (bundled / f"{name}.yml", folder / Path(name).expanduser()):
        if file.is_file():
            return file.resolve()
    if Path(name).suffix or Path(name).name != name:
        raise StudyError(f"study: there is no file {name}.")
    names = sorted(file.stem for file in bundled.glob("*.yml"))
    raise StudyError(f"study: there is no study '{name}'. {did_you_mean(name, names)}")


def _read(file: Path, unsaved: str | None) -> Settings:
    if file.suffix.lower() not in (".yml", ".yaml", ".json", ".txt", ""):
        raise StudyError(f"study: {file.name} is not a YAML file. A table is named by data.path.")
    try:
        settings = load_yaml(file.read_bytes() if unsaved is None else unsaved)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = f" {_BACKSLASHES}" * (
            "double-quoted" in (error.context or "") and b"\\" in file.read_bytes()
        )
        raise StudyError(f"{file.name}{line}: {error.problem}.{hint}") from None
    except yaml.YAMLError:
        raise StudyError(f"{file.name} is not UTF-8 text. Save it again as UTF-8.") from None
    if not isinstance(settings, dict):
        raise StudyError(f"{file.name} should hold settings, such as 'data:' and 'targets:'.")
    if isinstance(names := settings.get("targets"), str | list):
        # As a mapping, bare names can take overrides.
        settings["targets"] = dict.fromkeys(map(str, [names] if isinstance(names, str) else names))
    return settings


def _anchored(settings: Settings, folder: Path) -> Settings:
    """Returns one layer of settings, with its relative paths started from its own folder."""
    for *parents, key in _PATHS:
        section = settings.get(parents[0]) if parents else settings
        if isinstance(section, Mapping) and key in section:
            entry = {key: _from(folder, section[key])}
            settings = _merge(settings, {parents[0]: entry} if parents else entry)
    return settings


def _from(folder: Path, path: Any) -> Any:
    if isinstance(path, list):
        return [_from(folder, entry) for entry in path]
    if isinstance(path, str) and any(
        ord(character) < 32 or character in "\x85\u2028\u2029" for character in path
    ):
        raise StudyError(f"The path {path!r} holds control characters. {_BACKSLASHES}")
    is_a_path = isinstance(path, str | Path)
    return str((folder / Path(path).expanduser()).resolve()) if is_a_path else path


def _merge(under: Settings, over: Settings, path: tuple[str, ...] = ()) -> Settings:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(merged.get(key), dict) and path != ("modelling", "grids"):
            if isinstance(value, dict):
                value = _merge(merged[key], value, (*path, key))
            elif value is None and not path:
                continue  # a heading with nothing under it
        merged[key] = value
    return merged


def _forget_replaced_table(settings: Settings, written: Settings, overrides: Settings) -> None:
    """Drops what a study says about its own table, if the overrides replace that table."""
    old, new = written.get("data"), overrides.get("data")
    if not (
        isinstance(old, dict) and isinstance(new, dict) and old.get("path") and new.get("path")
    ):
        return
    name, before = (
        ", ".join(Path(str(file)).name for file in (path if isinstance(path, list) else [path]))
        for path in (new["path"], old["path"])
    )
    if name != before:
        simulated = bool(old.get("simulated")) and "simulated" in name.lower()
        settings["data"] |= {"description": None, "simulated": simulated}
        if not name.startswith(before):  # a cell's address means nothing in another file
            tables = old.get("tables")
            is_of_one_file = isinstance(tables, list) and "," not in before
            settings["data"] |= {
                "exclude": [],
                "confirmed": [],
                "corrections": {},
                "tables": tables if is_of_one_file else [],
            }
        settings["data"] |= new
        settings["title"] = overrides.get("title", name)


def _fingerprint(file: Path, output_dir: Path) -> str:
    """Returns a short hash of the way from `output_dir` to a study's file.

    It tells a/study.yml from b/study.yml, and holds when both folders are moved together.
    """
    same_drive = file.drive == output_dir.drive
    route = Path(os.path.relpath(file, output_dir)) if same_drive else file
    return hashlib.sha256(route.as_posix().encode()).hexdigest()[:6]
