"""A folder of figures: a PNG and an SVG for each, and their captions in `captions.json`."""

import base64
import json

from kedro_datasets._typing import ImagePreview

from redoxlab.project.datasets.base import LocalDataset
from redoxlab.report.figures.charts import Picture

FIGURES = "_figures"  # ends the name of each such dataset, after its kind
FORMATS = ("png", "svg")
_SUFFIXES = {"png": "png", "svg": "svg", "page_png": "page"}
_CAPTIONS = "captions.json"


class FiguresDataset(LocalDataset[list[Picture]]):
    def save(self, data: list[Picture]) -> None:
        folder = self.folder_to_save()
        captions = {}
        for number, picture in enumerate(data, 1):
            name, entry = picture.file_stem(number), dict(vars(picture))
            for field, suffix in _SUFFIXES.items():
                (folder / f"{name}.{suffix}").write_bytes(entry.pop(field))
            captions[name] = entry
        (folder / _CAPTIONS).write_text(json.dumps(captions, indent=2))

    def load(self) -> list[Picture]:
        folder = self.path_to_load()
        pictures = []
        for name, entry in json.loads((folder / _CAPTIONS).read_text()).items():
            entry |= {f: (folder / f"{name}.{end}").read_bytes() for f, end in _SUFFIXES.items()}
            pictures.append(Picture(**entry))
        return pictures

    def preview(self) -> ImagePreview:
        """The first figure, if there is any."""
        pictures = self.load()
        return ImagePreview(base64.b64encode(pictures[0].page_png).decode() if pictures else "")
