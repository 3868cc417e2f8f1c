"""Stores a model as a pickle for speed, and in open formats for when that no longer serves."""

import gzip
import json
import logging
import pickle
from dataclasses import replace
from pathlib import Path

from kedro_datasets._typing import JSONPreview
from threadpoolctl import threadpool_limits

from redoxlab.compute.environment import differences
from redoxlab.errors import StudyError, first_line
from redoxlab.findings import Finding
from redoxlab.models.fitted import FittedModel
from redoxlab.project.datasets import model_card
from redoxlab.project.datasets.base import LocalDataset
from redoxlab.project.datasets.model_card import MODEL_FORMAT, Card, migrated, rebuild
from redoxlab.project.records import CARD, check_format

logger = logging.getLogger(__name__)

_PICKLE = "model.pkl.gz"
_ROUNDING = 1e-9


class ModelDataset(LocalDataset[FittedModel]):
    """Stores a model, and rebuilds it on loading if its pickle cannot be trusted."""

    # Many nodes load it, and a rebuild should happen, and be announced, once.
    _held: tuple[Path, FittedModel] | None = None

    def save(self, data: FittedModel) -> None:
        folder = self.folder_to_save()
        with threadpool_limits(1):
            model_card.write_open_formats(data, folder)
        (folder / _PICKLE).write_bytes(gzip.compress(pickle.dumps(data), compresslevel=1))
        self._held = folder, data

    def load(self) -> FittedModel:
        folder = self.path_to_load()
        if self._held is None or self._held[0] != folder:
            self._held = folder, _load(folder)
        return self._held[1]

    def preview(self) -> JSONPreview:
        return JSONPreview((self.path_to_load() / CARD).read_text(encoding="utf-8"))


def _load(folder: Path) -> FittedModel:
    try:
        content = json.loads((folder / CARD).read_bytes())
        check_format(content["format"], MODEL_FORMAT, folder / CARD)
        card = Card.model_validate(migrated(content, folder))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _beyond_repair(folder, error) from None
    # Under other versions a pickle may load, and still predict something else.
    if unlike := differences(card.environment):
        return _rebuilt(card, folder, f"it was saved under {unlike}")
    try:
        return pickle.loads(gzip.decompress((folder / _PICKLE).read_bytes()))
    except Exception as error:  # a damaged pickle can raise anything
        return _rebuilt(card, folder, f"its pickle no longer loads ({type(error).__name__})")


def _rebuilt(card: Card, folder: Path, why: str) -> FittedModel:
    try:
        with threadpool_limits(1):
            model, changes = rebuild(card, folder)
    except Exception as error:  # each library raises its own kinds
        raise _beyond_repair(folder, error) from None
    moved = [
        f"{size:.2g} for '{name}'"
        for name, size in changes.items()
        if size > _ROUNDING * model.table.targets[name].std()
    ]
    message = (
        f"The model was rebuilt from its stored settings and training table, since {why}. Its "
        "predictions of the training rows "
        + (f"moved by at most {', '.join(moved)}." if moved else "are unchanged.")
    )
    logger.warning(message)
    return replace(model, findings=(Finding("model_rebuilt", message),))


def _beyond_repair(folder: Path, error: Exception) -> StudyError:
    return StudyError(
        f"The model in {folder} can be neither loaded nor rebuilt ({first_line(error)}). "
        "Restore the folder, or run the study again."
    )
