"""What each column was taken for, as JSON."""

from kedro_datasets._typing import TablePreview
from pydantic import TypeAdapter

from redoxlab.project.datasets.base import LocalDataset
from redoxlab.project.datasets.tables import preview_of
from redoxlab.schema.columns import Schema

_AS_JSON = TypeAdapter(Schema)


class SchemaDataset(LocalDataset[Schema, Schema]):
    def save(self, data: Schema) -> None:
        self.path_to_save().write_bytes(_AS_JSON.dump_json(data, indent=2))

    def load(self) -> Schema:
        return _AS_JSON.validate_json(self.path_to_load().read_bytes())

    def preview(self) -> TablePreview:
        frame = self.load().frame
        return preview_of(frame, len(frame))
