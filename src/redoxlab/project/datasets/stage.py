"""What one stage hands to the next. Unlike a model, it need not outlast an upgrade."""

import pickle
from typing import Any

from redoxlab.errors import StudyError, first_line
from redoxlab.project.datasets.base import LocalDataset


class StageDataset(LocalDataset[Any, Any]):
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
