"""Defines the config loader. It is not a hook, because kedro-viz runs without hooks."""

import glob
from functools import partial
from pathlib import Path
from typing import Any

from fsspec.implementations.local import LocalFileSystem
from kedro.config import MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf

from redoxlab.project.study_files import load_study
from redoxlab.project.workspace import BUNDLE
from redoxlab.study import Study

LOADER_ARGUMENTS: dict[str, Any] = {
    "base_env": "base",
    "default_run_env": "local",
    # By default one key in conf/local would wipe its siblings in conf/base.
    "merge_strategy": {"parameters": "soft"},
}


class _FilesUnder(LocalFileSystem):
    """Finds the files under a folder whose name is taken literally.

    Kedro would take the brackets of a folder such as `data [2026]` for a pattern.
    """

    cachable = False

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder.as_posix()

    def glob(self, path: str, *_: Any, **__: Any) -> list[str]:
        pattern = glob.escape(self._folder) + path.removeprefix(self._folder)
        return [Path(found).absolute().as_posix() for found in glob.glob(pattern, recursive=True)]  # noqa: PTH207


class StudyConfigLoader(OmegaConfigLoader):
    """Gives the nodes each checked section of the study, and the catalog its paths."""

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        # The overrides bypass OmegaConf, which would read "${...}" in a user's text.
        super().__init__(conf_source, env, {}, **options)
        conf = Path(conf_source).resolve()
        if self._protocol == "file":
            self._fs = _FilesUnder(Path(conf_source))
        self._load = partial(load_study, conf, self["parameters"], runtime_params or {})
        self.study, self.study_dir = self._load()
        settings = self.study.model_dump(mode="json")
        self["parameters"] = dict(self.study) | {"study": self.study}
        paths = {
            "study_dir": self.study_dir.as_posix(),
            "download_dir": (self.study.output_dir / "downloads").as_posix(),
            "candidates_path": settings["optimization"]["candidates"],
            "prediction_path": settings["prediction"]["path"],
        }
        self["globals"] = {
            "download": settings["data"]["download"],
            "data_paths": [_as_typed(str(path)) for path in self.study.data.paths],
            **{name: path and _as_typed(path) for name, path in paths.items()},
        }
        if not (conf / "base" / "catalog.yml").exists():
            self["catalog"] = self._bundled_catalog()

    def if_it_read(self, text: str) -> Study:
        """Returns the study as it would be if its file had that text."""
        return self._load(text)[0]

    def _bundled_catalog(self) -> dict[str, Any]:
        """Returns the bundled catalog, with any entries that the workspace adds.

        A workspace's own copy would no longer fit the pipelines after an upgrade.
        """
        bundled: Any = OmegaConf.load(BUNDLE / "conf" / "base" / "catalog.yml")
        entries: Any = OmegaConf.to_container(bundled, resolve=True)
        try:
            return entries | self["catalog"]
        except MissingConfigException:
            return entries


def _as_typed(path: str) -> str:
    return path.replace("${", r"\${")
