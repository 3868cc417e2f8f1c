"""Defines the datasets of tables that users give, and tables that they open in a spreadsheet."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import AbstractDataset, DatasetError

from redoxlab.errors import StudyError
from redoxlab.project.datasets.base import LocalDataset, TabularDataset
from redoxlab.report.tables.csv_file import write_csv
from redoxlab.report.tables.workbook import write_workbook
from redoxlab.study import Download
from redoxlab.tables.files.opening import TableFile, download_file, open_file


class RecordsDataset(AbstractDataset[None, list[TableFile]]):
    """Loads the user's own files, which are only ever read."""

    def __init__(
        self,
        paths: list[str],
        download: dict[str, str] | None = None,
        download_dir: str = "",
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self._paths, self._download, self._download_dir = paths, download, Path(download_dir)
        self.metadata = metadata

    def load(self) -> list[TableFile]:
        if self._paths or self._download is None:
            return [open_file(Path(path)) for path in self._paths]
        download = Download(**self._download)
        return [download_file(download, self._download_dir / download.sha256[:12])]

    def save(self, data: None) -> None:
        raise DatasetError("The user's table is never written to.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": ", ".join(self._paths) or None}


class OptionalFileDataset(AbstractDataset[None, TableFile | None]):
    """Loads the one file that a setting names, or none."""

    def __init__(self, setting: str, path: str | None, metadata: dict[str, Any] | None = None):
        self._setting, self._path, self.metadata = setting, path, metadata

    def load(self) -> TableFile | None:
        return open_file(Path(self._path), self._setting) if self._path else None

    def save(self, data: None) -> None:
        raise DatasetError("The user's table is never written to.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._path}


class TableFileDataset(OptionalFileDataset):
    """Loads the one file that a setting must name."""

    def load(self) -> TableFile:
        if self._path is None:
            raise StudyError(f"{self._setting} is missing: add {self._setting}=FILE to --params.")
        return open_file(Path(self._path), self._setting)


class ParquetDataset(TabularDataset[pd.DataFrame]):
    """Stores a table that a later stage reads."""

    def save(self, data: pd.DataFrame) -> None:
        data.to_parquet(self.path_to_save())

    def load(self) -> pd.DataFrame:
        return pd.read_parquet(self.path_to_load())


class CsvDataset(TabularDataset[pd.DataFrame]):
    """Stores a table that the user opens as a CSV file."""

    def save(self, data: pd.DataFrame) -> None:
        frame = data.reset_index(allow_duplicates=True) if data.index.name else data
        write_csv(frame, self.path_to_save())

    def load(self) -> pd.DataFrame:
        # By default pandas would read the labels None and NA as missing.
        return pd.read_csv(self.path_to_load(), keep_default_na=False, na_values=[""])


class WorkbookDataset(LocalDataset[dict[str, pd.DataFrame]]):
    """Stores several tables as the sheets of one workbook."""

    def save(self, data: dict[str, pd.DataFrame]) -> None:
        write_workbook(data, self.path_to_save())

    def load(self) -> dict[str, pd.DataFrame]:
        return pd.read_excel(
            self.path_to_load(), None, engine="calamine", keep_default_na=False, na_values=[""]
        )


class DocumentDataset(LocalDataset[bytes]):
    """Stores the bytes of a finished file."""

    def save(self, data: bytes) -> None:
        self.path_to_save().write_bytes(data)

    def load(self) -> bytes:
        return self.path_to_load().read_bytes()
