"""Defines the base of the datasets that are a versioned file or folder on the local disk."""

import json
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import pandas as pd
from kedro.io import AbstractVersionedDataset, Version
from kedro_datasets._typing import TablePreview

T = TypeVar("T")

_PREVIEW_ROWS = 100


class LocalDataset(AbstractVersionedDataset[T, T]):
    """Finds the path of the version to load or to save."""

    def __init__(
        self, filepath: str, version: Version | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(PurePosixPath(filepath), version)
        self.metadata = metadata

    def path_to_load(self) -> Path:
        return Path(self._get_load_path())

    def path_to_save(self) -> Path:
        path = Path(self._get_save_path())
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def folder_to_save(self) -> Path:
        folder = self.path_to_save()
        folder.mkdir()
        return folder

    def _exists(self) -> bool:
        return self.path_to_load().exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}


class TabularDataset(LocalDataset[T]):
    """Lets kedro-viz show the first rows of what it holds, or of that thing's `frame`."""

    def preview(self) -> TablePreview:
        held: Any = self.load()
        frame = held if isinstance(held, pd.DataFrame) else held.frame
        return TablePreview(json.loads(frame.head(_PREVIEW_ROWS).to_json(orient="split")))
