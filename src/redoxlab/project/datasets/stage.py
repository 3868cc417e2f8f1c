"""Stores what one stage hands to the next. Unlike a model, it need not outlast an upgrade."""

import pickle
from typing import Any

from kedro_datasets._typing import JSONPreview
from pydantic import TypeAdapter
from pydantic_core import to_json

from redoxlab.errors import StudyError, first_line
from redoxlab.models.validation.assessment import Assessment
from redoxlab.project.datasets.base import LocalDataset, TabularDataset
from redoxlab.schema.columns import Schema


class StageDataset(LocalDataset[Any]):
    """Stores any stage's result as a pickle."""

    def save(self, data: Any) -> None:
        self.path_to_save().write_bytes(pickle.dumps(data))

    def load(self) -> Any:
        path = self.path_to_load()
        content = path.read_bytes()
        try:
            return pickle.loads(content)
        except Exception as error:  # a stale or damaged pickle can raise anything
            raise StudyError(
                f"{path} no longer loads ({first_line(error)}). Run the study without --pipelines."
            ) from None


class PreviewedStageDataset(StageDataset, TabularDataset[Any]):
    """Stores a stage's result, and shows Kedro-Viz a table of it."""


class SchemaDataset(TabularDataset[Schema]):
    """Stores the role and the unit of each column."""

    def save(self, data: Schema) -> None:
        self.path_to_save().write_bytes(to_json(data, indent=2))

    def load(self) -> Schema:
        return TypeAdapter(Schema).validate_json(self.path_to_load().read_bytes())


class AssessmentsDataset(LocalDataset[dict[str, Assessment]]):
    """Stores the held-out scores of each target."""

    def save(self, data: dict[str, Assessment]) -> None:
        self.path_to_save().write_bytes(to_json(data, indent=2))

    def load(self) -> dict[str, Assessment]:
        return TypeAdapter(dict[str, Assessment]).validate_json(self.path_to_load().read_bytes())

    def preview(self) -> JSONPreview:
        return JSONPreview(self.path_to_load().read_text(encoding="utf-8"))
