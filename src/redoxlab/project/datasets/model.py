"""A stored model: the pickle, and beside it, in open formats, all that it was made from."""

import json
import pickle
import zlib
from dataclasses import asdict

import joblib
import pandas as pd
from kedro_datasets._typing import JSONPreview

from redoxlab.errors import StudyError, first_line
from redoxlab.models.fitted import FittedModel
from redoxlab.project.datasets.base import LocalDataset
from redoxlab.project.records import check_format, library_versions

MODEL_FORMAT = 1


class ModelDataset(LocalDataset[FittedModel, FittedModel]):
    def save(self, data: FittedModel) -> None:
        folder = self.path_to_save()
        folder.mkdir()
        table = data.table
        card = {
            "format": MODEL_FORMAT,
            "libraries": library_versions(),
            "settings": data.study.model_dump(mode="json"),
            "inputs": data.inputs,
            "runs": {key: value for key, value in vars(table.runs).items() if key != "number"},
            "targets": {
                name: {"model": target.fitted.recipe.model}
                | asdict(target.fitted.recipe)
                | {"assessment": asdict(target.assessment)}
                for name, target in data.targets.items()
            },
        }
        (folder / "model.json").write_text(json.dumps(card, indent=2))
        grouping = {"run": table.runs.number, "group": table.group, "source": table.source}
        for name, frame in [("training_table", table.frame), ("runs", pd.DataFrame(grouping))]:
            frame.rename_axis(None).to_parquet(folder / f"{name}.parquet", index=True)
        joblib.dump(data, folder / "model.joblib", compress=3)

    def load(self) -> FittedModel:
        folder = self.path_to_load()
        card = json.loads((folder / "model.json").read_text())
        check_format(card["format"], MODEL_FORMAT, folder / "model.json")
        try:
            return joblib.load(folder / "model.joblib")
        except (pickle.PickleError, zlib.error, EOFError, ImportError, AttributeError) as error:
            raise StudyError(
                f"The model in {folder} no longer loads ({first_line(error)}). "
                "Run the study again to rebuild it."
            ) from None

    def preview(self) -> JSONPreview:
        return JSONPreview((self.path_to_load() / "model.json").read_text())
