"""Stores a folder of figures: a PNG and an SVG for each, and their captions in `captions.json`."""

import base64
import json
from pathlib import Path

from kedro_datasets._typing import ImagePreview

from redoxlab.project.datasets.base import LocalDataset
from redoxlab.report.figures.charts import Picture

FIGURES = "_figures"  # ends the name of each such dataset, after its kind
_FORMATS = ("png", "svg")
_SUFFIXES = {"png": "png", "svg": "svg", "page_png": "page"}
_CAPTIONS = "captions.json"


class FiguresDataset(LocalDataset[list[Picture]]):
    """Stores the pictures of one kind."""

    def save(self, data: list[Picture]) -> None:
        folder = self.folder_to_save()
        captions = {}
        for number, picture in enumerate(data, 1):
            entry = dict(vars(picture))
            # By number alone, since this folder lies deep and Windows limits a path's length.
            for field, suffix in _SUFFIXES.items():
                (folder / f"{number:02}.{suffix}").write_bytes(entry.pop(field))
            captions[picture.file_stem(number)] = entry
        (folder / _CAPTIONS).write_text(json.dumps(captions, indent=2))

    def load(self) -> list[Picture]:
        folder, pictures = self.path_to_load(), []
        captions = json.loads((folder / _CAPTIONS).read_text())
        for number, (name, entry) in enumerate(captions.items(), 1):
            files = {field: _file(folder, number, name, end) for field, end in _SUFFIXES.items()}
            pictures.append(Picture(**entry | {f: file.read_bytes() for f, file in files.items()}))
        return pictures

    def preview(self) -> ImagePreview:
        """Shows the first figure, if there is any."""
        pictures = self.load()
        return ImagePreview(base64.b64encode(pictures[0].page_png).decode() if pictures else "")


class FilesDataset(LocalDataset[dict[str, bytes]]):
    """Stores a folder, as the content of each file by its name."""

    def save(self, data: dict[str, bytes]) -> None:
        folder = self.folder_to_save()
        for name, content in data.items():
            (folder / name).write_bytes(content)

    def load(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in sorted(self.path_to_load().iterdir())}


def figure_files(folder: Path) -> dict[str, Path]:
    """Returns each PNG and SVG, by a name that tells what it shows."""
    names = json.loads((folder / _CAPTIONS).read_text()) if folder.exists() else []
    return {
        f"{name}.{kind}": file
        for number, name in enumerate(names, 1)
        for kind in _FORMATS
        if (file := _file(folder, number, name, kind)).exists()
    }


def figure_titles(folder: Path) -> list[str]:
    return [entry["title"] for entry in json.loads((folder / _CAPTIONS).read_text()).values()]


def _file(folder: Path, number: int, name: str, suffix: str) -> Path:
    """Returns a figure's file, which goes by its number or, in format 1, by its whole name."""
    short = folder / f"{number:02}.{suffix}"
    return short if short.exists() else folder / f"{name}.{suffix}"
