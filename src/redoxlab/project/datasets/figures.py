"""A folder of figures: a PNG for each, and their titles and captions in `captions.json`."""

import base64
import json
import re

from kedro_datasets._typing import ImagePreview

from redoxlab.project.datasets.base import LocalDataset
from redoxlab.report.charts import Chart, Picture

_CAPTIONS = "captions.json"


class FiguresDataset(LocalDataset[list[Chart], list[Picture]]):
    def save(self, data: list[Chart]) -> None:
        folder = self.path_to_save()
        folder.mkdir()
        captions = {}
        for number, chart in enumerate(data, 1):
            picture = chart.render()
            # A title holds the user's headers: only letters and digits reach the file's name.
            words = "_".join(re.findall(r"[a-z0-9]+", picture.title.lower()))
            name = f"{number:02}_{words[:60]}.png"
            (folder / name).write_bytes(picture.png)
            captions[name] = {key: value for key, value in vars(picture).items() if key != "png"}
        (folder / _CAPTIONS).write_text(json.dumps(captions, indent=2))

    def load(self) -> list[Picture]:
        folder = self.path_to_load()
        captions = json.loads((folder / _CAPTIONS).read_text())
        return [
            Picture(**entry, png=(folder / name).read_bytes()) for name, entry in captions.items()
        ]

    def preview(self) -> ImagePreview:
        """The first figure, if there is any."""
        pictures = self.load()
        return ImagePreview(base64.b64encode(pictures[0].png).decode() if pictures else "")
